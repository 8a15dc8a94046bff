package flux

import (
	"regexp"
	"strings"

	"github.com/stormhost/stormhost/internal/yamlfile"
)

// setProps takes a key and its value, or a map of them.
func (k kafkaClient) setProps(c call) {
	if len(c.args) == 1 {
		k.putAll(c, k.props)
	} else {
		k.put(c, k.props)
	}
}

func (k kafkaClient) setProp(key string, c call) {
	var value *node
	if k.arguments(c, &value) {
		k.props.Set(key, value)
	}
}

// translateProps turns Kafka's properties into options. Those that only tune the
// Java client get a warning. One that would change the records, or who can read
// them, is a mistake. No message shows a value that may be a secret.
func (k kafkaClient) translateProps(isSpout bool) {
	for i, key := range k.props.Keys {
		value := k.props.Items[i]
		switch name := key.Text; {
		case !k.decode(name, value, new(any)):
		case name == "bootstrap.servers":
			k.with.Set("brokers", value)
		case name == "client.id":
			k.with.Set("client_id", value)
		case name == "group.id" && isSpout:
			k.with.Set("group", value)
		case name == "session.timeout.ms" && isSpout:
			k.set("session_timeout", value, value.Text+"ms")
		case name == "isolation.level" && isSpout:
			k.set("read_committed", value, strings.EqualFold(value.Text, "read_committed"))
		case strings.HasSuffix(name, "serializer"):
			if !strings.HasPrefix(value.Text, "org.apache.kafka.common.serialization.String") {
				k.mistakes.Add(value, "the Java class %s needs a JVM; the builtin kafka reads and writes text, or bytes with encoding: base64", value.Text)
			}
		case strings.HasSuffix(name, ".class") || strings.HasSuffix(name, ".classes"):
			k.mistakes.Add(value, "%s names the Java class %s, which needs a JVM", name, value.Text)
		case name == "security.protocol":
			k.secure(value)
		case strings.HasPrefix(name, "ssl.") || strings.HasPrefix(name, "sasl."): // Read by secure.
		default:
			k.warnings.Add(value, "the property %s has no effect on the builtin kafka", name)
		}
	}
	if k.with.Get("brokers") == nil && len(k.mistakes) == 0 {
		k.mistakes.Add(k.with, "the Kafka property bootstrap.servers is missing")
	}
}

func (k kafkaClient) secure(protocol *node) {
	switch strings.ToUpper(protocol.Text) {
	case "PLAINTEXT":
	case "SSL":
		k.useTLS(protocol)
	case "SASL_PLAINTEXT":
		k.useSASL(protocol)
	case "SASL_SSL":
		k.useTLS(protocol)
		k.useSASL(protocol)
	default:
		k.mistakes.Add(protocol, "security.protocol must be PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL, not %s", protocol.Describe())
	}
}

func (k kafkaClient) useTLS(at *node) {
	tls := &node{Pos: at.Pos, Kind: yamlfile.Map}
	for _, store := range []struct{ prefix, option, inline string }{
		{"ssl.truststore.", "ca_file", "certificates"},
		{"ssl.keystore.", "cert_file", "key"},
	} {
		path, format := k.props.Get(store.prefix+"location"), k.props.Get(store.prefix+"type")
		switch inline := k.props.Get(store.prefix + store.inline); {
		case inline != nil:
			k.mistakes.Add(inline, "put this in a PEM file, and name it with %slocation and %[1]stype: PEM", store.prefix)
		case path != nil && (format == nil || !strings.EqualFold(format.Text, "PEM")):
			k.mistakes.Add(path, "a Java key store cannot be read; export it as PEM, and set %stype to PEM", store.prefix)
		case path != nil:
			tls.Set(store.option, path)
		}
	}
	k.with.Set("tls", tls)
}

func (k kafkaClient) useSASL(at *node) {
	mechanism, jaas := k.props.Get("sasl.mechanism"), k.props.Get("sasl.jaas.config")
	if mechanism == nil || jaas == nil {
		k.mistakes.Add(at, "SASL needs the properties sasl.mechanism (PLAIN or SCRAM) and sasl.jaas.config")
		return
	}
	login := map[string]any{}
	pair := regexp.MustCompile(`(\w+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^\s;]+))`)
	for _, match := range pair.FindAllStringSubmatch(jaas.Text, -1) {
		if option, ok := map[string]string{"username": "user", "password": "password"}[match[1]]; ok {
			login[option] = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, `'`).Replace(match[2] + match[3] + match[4])
		}
	}
	k.set("sasl", jaas, login)
	k.with.Get("sasl").Set("mechanism", mechanism)
}

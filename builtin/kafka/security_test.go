package kafka_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/stormhost/stormhost/builtin"
	"github.com/stormhost/stormhost/builtin/kafka"
)

const password = "correct horse"

// certificate returns a self-signed one for broker.test, and a PEM file with it and its key.
func certificate(t *testing.T) (tls.Certificate, string) {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{DNSNames: []string{"broker.test"}, NotAfter: time.Now().Add(time.Hour)}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	text := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	path := filepath.Join(t.TempDir(), "both.pem")
	require.NoError(t, os.WriteFile(path, text, 0o600))
	return tls.Certificate{Certificate: [][]byte{cert}, PrivateKey: private}, path
}

func TestTLSAndSASL(t *testing.T) {
	cert, pemFile := certificate(t)
	passwordFile := filepath.Join(t.TempDir(), "password")
	require.NoError(t, os.WriteFile(passwordFile, []byte("\ufeff"+password+"\r\n"), 0o600))
	trusting := &kafka.TLS{CAFile: pemFile, CertFile: pemFile, ServerName: "broker.test"}

	for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
		t.Run(mechanism, func(t *testing.T) {
			b := fakeBroker(t, 1, kfake.EnableSASL(), kfake.Superuser(mechanism, "me", password),
				kfake.TLS(&tls.Config{Certificates: []tls.Certificate{cert}, ClientAuth: tls.RequireAnyClientCert}))
			write := func(tls *kafka.TLS, password kafka.Secret) error {
				bolt := &kafka.Bolt{Brokers: b.addrs, Topic: "in", TLS: tls, SASL: &kafka.SASL{Mechanism: mechanism, User: "me", Password: password}}
				r := b.rig(builtin.Values("a"), bolt, "line")
				err := r.run(0)
				assert.NotContains(t, fmt.Sprint(err, &r.log), "horse")
				return err
			}
			require.ErrorContains(t, write(trusting, "wrong horse"), "cannot connect to Kafka")
			require.ErrorContains(t, write(&kafka.TLS{ServerName: "broker.test"}, password), "certificate")
			require.ErrorContains(t, write(nil, password), "TLS")
			require.NoError(t, write(trusting, password))

			var got list
			spout := b.spout()
			spout.TLS, spout.SASL = trusting, &kafka.SASL{Mechanism: mechanism, User: "me", PasswordFile: passwordFile}
			require.NoError(t, b.rig(spout, got.bolt()).run(1))
			assert.Equal(t, "a", got.String())
		})
	}
}

func TestDeniedAccessEndsTheRun(t *testing.T) {
	b := fakeBroker(t, 1, kfake.EnableSASL(), kfake.EnableACLs(), kfake.User("PLAIN", "me", password))
	spout, bolt := b.spout(), b.bolt()
	spout.SASL = &kafka.SASL{Mechanism: "plain", User: "me", Password: password}
	bolt.SASL = spout.SASL
	require.ErrorContains(t, b.rig(spout, new(list).bolt()).run(0), "AUTHORIZATION_FAILED")
	require.ErrorContains(t, b.rig(builtin.Values("a"), bolt, "line").run(0), "AUTHORIZATION_FAILED")
}

func TestASecretIsNeverShown(t *testing.T) {
	login := kafka.SASL{User: "me", Password: password}
	var shown list
	fmt.Fprintf(&shown, "%v %+v %#v %s %q %d", login, &login, login, login.Password, login.Password, login.Password)
	require.NoError(t, json.NewEncoder(&shown).Encode(kafka.Spout{SASL: &login}))
	slog.New(slog.NewTextHandler(&shown, nil)).Info("", "all", login, "one", login.Password)
	slog.New(slog.NewJSONHandler(&shown, nil)).Info("", "all", login, "one", login.Password)
	assert.NotContains(t, shown.String(), "horse")
	assert.Equal(t, 11, strings.Count(shown.String(), "[hidden]"))
}

func TestPrepareNamesTheMistake(t *testing.T) {
	local, in := kafka.List{"127.0.0.1:9092"}, kafka.List{"in"}
	for want, options := range map[string]builtin.Options{
		"brokers is missing":      &kafka.Spout{Topic: in},
		"go under sasl":           &kafka.Spout{Topic: in, Brokers: kafka.List{"me:horse@127.0.0.1:9092"}},
		"choose the protocol":     &kafka.Spout{Topic: in, Brokers: kafka.List{"SSL://127.0.0.1:9092"}},
		"either topic or pattern": &kafka.Spout{Brokers: local},
		"missing closing )":       &kafka.Spout{Brokers: local, Pattern: "("},
		"start must be":           &kafka.Spout{Brokers: local, Topic: in, Start: "now"},
		`topic "a*b" may hold`:    &kafka.Bolt{Brokers: local, Topic: "a*b"},
		"encoding must be":        &kafka.Bolt{Brokers: local, Topic: "out", Encoding: "hex"},
		"no PEM certificate":      &kafka.Bolt{Brokers: local, Topic: "out", TLS: &kafka.TLS{CAFile: "kafka.go"}},
		"mechanism must be":       &kafka.Bolt{Brokers: local, Topic: "out", SASL: &kafka.SASL{User: "me", Password: password}},
		"password or":             &kafka.Bolt{Brokers: local, Topic: "out", SASL: &kafka.SASL{User: "me"}},
	} {
		err := options.Prepare(".")
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "horse")
	}
}

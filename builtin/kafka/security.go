package kafka

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

// A Secret is text that shows as "[hidden]" however it is printed, logged or
// marshalled. Only a conversion to string reveals it.
type Secret string

const hidden = "[hidden]"

// Format implements [fmt.Formatter].
func (Secret) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, hidden) }

// MarshalText hides the secret from JSON, YAML and log/slog.
func (Secret) MarshalText() ([]byte, error) { return []byte(hidden), nil }

// TLS turns on encryption. The zero TLS trusts the system's authorities. All
// files are PEM.
type TLS struct {
	CAFile     string `yaml:"ca_file" doc:"The authorities to trust, as PEM. The default is the system's."`
	CertFile   string `yaml:"cert_file" doc:"The client's certificate, as PEM."`
	KeyFile    string `yaml:"key_file" doc:"The certificate's key, unless it is in cert_file."`
	ServerName string `yaml:"server_name" doc:"The name in the brokers' certificates, if it is not their host's."`
}

func (t *TLS) config(dir string) (*tls.Config, error) {
	config := &tls.Config{ServerName: t.ServerName, MinVersion: tls.VersionTLS12}
	if t.CAFile != "" {
		pem, err := readFile(dir, t.CAFile)
		if err != nil {
			return nil, err
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s holds no PEM certificate", t.CAFile)
		}
	}
	if t.CertFile == "" {
		if t.KeyFile != "" {
			return nil, errors.New("key_file needs cert_file")
		}
		return config, nil
	}
	cert, certErr := readFile(dir, t.CertFile)
	key, keyErr := readFile(dir, cmp.Or(t.KeyFile, t.CertFile))
	if err := cmp.Or(certErr, keyErr); err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(cert, key)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t.CertFile, err)
	}
	config.Certificates = []tls.Certificate{pair}
	return config, nil
}

// SASL says how to log in. It takes Password or PasswordFile.
type SASL struct {
	Mechanism    string `yaml:"mechanism" required:"true" enum:"PLAIN,SCRAM-SHA-256,SCRAM-SHA-512"`
	User         string `yaml:"user" required:"true"`
	Password     Secret `yaml:"password" doc:"Best given as ${ENV-NAME}."`
	PasswordFile string `yaml:"password_file" doc:"A file that holds the password."`
}

func (s *SASL) mechanism(dir string) (sasl.Mechanism, error) {
	if s.User == "" || (s.Password == "") == (s.PasswordFile == "") {
		return nil, errors.New("give user, and either password or password_file")
	}
	password := string(s.Password)
	if s.PasswordFile != "" {
		text, err := readFile(dir, s.PasswordFile)
		if err != nil {
			return nil, err
		}
		password = strings.TrimRight(string(text), "\r\n")
	}
	switch strings.ToUpper(s.Mechanism) {
	case "PLAIN":
		return plain.Auth{User: s.User, Pass: password}.AsMechanism(), nil
	case "SCRAM-SHA-256":
		return scram.Auth{User: s.User, Pass: password}.AsSha256Mechanism(), nil
	case "SCRAM-SHA-512":
		return scram.Auth{User: s.User, Pass: password}.AsSha512Mechanism(), nil
	default:
		return nil, fmt.Errorf("mechanism must be PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512, not %q", s.Mechanism)
	}
}

// readFile returns a text file without its byte order mark.
func readFile(dir, path string) ([]byte, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	text, err := os.ReadFile(path)
	return bytes.TrimPrefix(text, []byte("\ufeff")), err
}

package serve

import (
	"crypto/sha256"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
)

const shortestToken = 16

type credentials struct {
	token       [sha256.Size]byte // hashed, so that a comparison's time tells nothing even of its length
	certificate tls.Certificate
}

func (s *Server) loadCredentials() (err error) {
	c, token := new(credentials), s.opts.Token
	if token == "" && s.opts.TokenFile != "" {
		text, err := os.ReadFile(s.opts.TokenFile)
		if err != nil {
			return err
		}
		token = string(text)
	}
	token = strings.TrimSpace(token)
	if s.opts.hasToken() && (len(token) < shortestToken || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' })) {
		return fmt.Errorf("the token must be one word of at least %d ASCII characters; `openssl rand -hex 32` makes one", shortestToken)
	}
	c.token = sha256.Sum256([]byte(token))
	if s.opts.CertFile != "" {
		if c.certificate, err = tls.LoadX509KeyPair(s.opts.CertFile, s.opts.KeyFile); err != nil {
			return fmt.Errorf("%s and %s: %w", s.opts.CertFile, s.opts.KeyFile, err)
		}
	}
	s.credentials.Store(c)
	return nil
}

var (
	errNoToken = refusal{http.StatusUnauthorized, errors.New("send the server's token, as the header Authorization: Bearer TOKEN")}
	errForeign = refusal{http.StatusForbidden, errors.New("a server with no token answers only requests addressed to localhost; behind a proxy, give it --token-file or --no-auth")}
)

func (s *Server) authorise(r *http.Request) error {
	if !s.opts.hasToken() {
		// A web page can point a name of its own at 127.0.0.1, and then read what a browser gets from there.
		if !s.opts.NoAuth && !isLoopback((&url.URL{Host: r.Host}).Hostname()) {
			return errForeign
		}
		return nil
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	sent := sha256.Sum256([]byte(strings.TrimSpace(token)))
	if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(sent[:], s.credentials.Load().token[:]) != 1 {
		return errNoToken
	}
	return nil
}

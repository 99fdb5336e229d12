package trust

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"math/big"
	"strings"
)

// scalarSize is the length of each half of a P-256 signature.
const scalarSize = 32

// Identity is the key with which the server proves itself.
type Identity struct {
	private *ecdsa.PrivateKey
	// Key is its public half, as the bus spells keys.
	Key string
}

// Identity returns the server's identity, making one if there is none yet.
func (p *Panels) Identity() (*Identity, error) {
	if p.ServerKey == nil {
		fresh, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		if err != nil {
			return nil, err
		}
		if p.ServerKey, err = x509.MarshalPKCS8PrivateKey(fresh); err != nil {
			return nil, err
		}
	}
	parsed, _ := x509.ParsePKCS8PrivateKey(p.ServerKey)
	private, ok := parsed.(*ecdsa.PrivateKey)
	if !ok {
		return nil, errors.New("the server's key in panels.json is damaged. Restore the file, or remove it and pair again")
	}
	public, err := x509.MarshalPKIXPublicKey(&private.PublicKey)
	return &Identity{private, base64.StdEncoding.EncodeToString(public)}, err
}

// Transcript is what both ends of one connection sign; see docs/api.md.
type Transcript struct {
	Address, PanelKey, ServerKey, PanelNonce, ServerNonce string
}

func (t Transcript) String() string {
	return strings.Join([]string{"tabwarden bus 1", t.Address, t.PanelKey, t.ServerKey, t.PanelNonce, t.ServerNonce}, "\n")
}

// Sign returns the server's signature.
func (i *Identity) Sign(t Transcript) (string, error) {
	digest := sha256.Sum256([]byte("server\n" + t.String()))
	r, s, err := ecdsa.Sign(rand.Reader, i.private, digest[:])
	if err != nil {
		return "", err
	}
	return base64.StdEncoding.EncodeToString(append(r.FillBytes(make([]byte, scalarSize)), s.FillBytes(make([]byte, scalarSize))...)), nil
}

// IsSignedByPanel reports whether a signature is that of the panel's key.
func (t Transcript) IsSignedByPanel(signature string) bool {
	spki, _ := base64.StdEncoding.DecodeString(t.PanelKey)
	parsed, _ := x509.ParsePKIXPublicKey(spki)
	key, ok := parsed.(*ecdsa.PublicKey)
	pair, _ := base64.StdEncoding.DecodeString(signature)
	if !ok || key.Curve != elliptic.P256() || len(pair) != 2*scalarSize {
		return false
	}
	digest := sha256.Sum256([]byte("panel\n" + t.String()))
	return ecdsa.Verify(key, digest[:], new(big.Int).SetBytes(pair[:scalarSize]), new(big.Int).SetBytes(pair[scalarSize:]))
}

// ShowsSecret reports whether a handover was made with a secret.
func (t Transcript) ShowsSecret(handover, secret string) bool {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(t.String()))
	given, _ := base64.StdEncoding.DecodeString(handover)
	return secret != "" && hmac.Equal(given, mac.Sum(nil))
}

// Code is what the panel shows for this connection, without its hyphen.
func (t Transcript) Code() string {
	digest := sha256.Sum256([]byte(t.String()))
	return fmt.Sprintf("%X", digest[:4])
}

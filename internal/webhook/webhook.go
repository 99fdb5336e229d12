// Package webhook posts JSON to an address that the person has configured.
package webhook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/tabwarden/tabwarden/internal/config"
)

// client follows no redirect, which would take the token and the message elsewhere.
var client = &http.Client{Timeout: 10 * time.Second, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// Post sends a message once. An error names only the host, as a webhook's path is often its password.
func Post(ctx context.Context, settings *config.Config, hook config.Webhook, message any) error {
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, hook.URL, bytes.NewReader(body))
	if err != nil {
		return errors.New("the webhook's url is not a valid address")
	}
	request.Header.Set("Content-Type", "application/json")
	if variable := settings.Secrets[hook.Secret].Env; variable != "" {
		token := strings.TrimSpace(os.Getenv(variable))
		if token == "" {
			return fmt.Errorf("the secret %q has no value. Set %s in tabwarden's environment", hook.Secret, variable)
		}
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("the webhook at %s wasn't reached (%w)", request.URL.Host, failure.Err)
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("the webhook at %s answered %d %s", request.URL.Host, response.StatusCode, http.StatusText(response.StatusCode))
	}
	return nil
}

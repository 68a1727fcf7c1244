package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"joorsync/internal/cli/shell"
	"joorsync/internal/config"
	"joorsync/internal/joor/signature"
)

type signatureCmd struct {
	Detect signatureDetectCmd `cmd:"" help:"Print the settings that verify a saved webhook request."`
}

type signatureDetectCmd struct {
	File string `arg:"" type:"path" help:"One raw HTTP request: headers, an empty line and the body."`
}

func (signatureDetectCmd) Help() string {
	return "The secret comes from JOOR_WEBHOOK_SECRET. To get the file, run the ingress with JOORSYNC_CAPTURE_DIR set: " +
		"it saves there the next few requests that it cannot verify."
}

// Run prints lines of an environment file, with the warnings as comments.
func (c signatureDetectCmd) Run(e *env) error {
	secret := e.settings.Env[config.WebhookSecret]
	if secret == "" {
		return errors.New("set JOOR_WEBHOOK_SECRET to the subscription's secret: a scheme cannot be checked without it")
	}
	file, err := os.Open(c.File)
	if err != nil {
		return err
	}
	defer file.Close()
	request, err := signature.ReadRequest(file)
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	found, err := signature.Detect(request, secret, e.settings.Env[config.WebhookSecretPrevious])
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}

	// An empty value is printed too, to clear what an earlier guess left.
	printf("%s=%s\n", config.SignatureHeader, quoteSetting(found.Settings.SignatureHeader))
	printf("%s=%s\n", config.TimestampHeader, quoteSetting(found.Settings.TimestampHeader))
	printf("%s=%s\n", config.SignedContent, quoteSetting(found.Settings.SignedContent))
	printf("%s=%s\n", config.DeliveryIDHeader, quoteSetting(found.Settings.DeliveryIDHeader))
	printf("# The request was signed with %s, read as %s.\n", found.Secret.Key(), found.Form)
	for _, warning := range found.Warnings {
		printf("# %s\n", warning)
	}
	return nil
}

// quoteSetting makes a value safe for a shell: a header's name may hold $ or `.
func quoteSetting(value string) string {
	if !strings.ContainsAny(value, " !#$%&'*,;\\^`|~") {
		return value
	}
	return shell.Quote(value)
}

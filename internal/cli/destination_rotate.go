package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"joorsync/internal/accounts"
	"joorsync/internal/publish/manage"
	"joorsync/internal/store/mirror"
)

type destinationRotateCmd struct {
	destinationArg
	DropOld bool `help:"Stop signing with the old secret at once. The receiver then refuses requests until it has the new one."`
	Force   bool `help:"Rotate again within 24 hours, which ends the oldest secret."`
	JSON    bool `help:"Print JSON."`
}

func (destinationRotateCmd) Help() string {
	return "For 24 hours each request is signed with both the old and the new secret, so the receiver can change over at any time."
}

func (c destinationRotateCmd) Run(ctx context.Context, mirror *mirror.Store, vault *accounts.Vault) error {
	rotated, err := manage.Rotate(ctx, mirror, vault, manage.Rotation{Name: c.Name, DropOld: c.DropOld, Force: c.Force})
	switch {
	case errors.Is(err, manage.ErrRotating):
		return fmt.Errorf("%w, and another rotation would end it. If the receiver has the newer secret, add --force. "+
			"If that one is lost, replace it alone with joorsync destination secret %s signing_secret", err, c.Name)
	case err != nil:
		return explainForeignKey(err, c.Name)
	case c.JSON:
		return printJSON(rotated)
	}
	printf("Destination %s has a new signing secret.\n", c.Name)
	printSigningSecret(rotated.SigningSecret)
	if c.DropOld {
		printf("The old secret signs no more, so give the receiver this one now.\n")
	} else {
		printf("The old secret also signs until %s. Give the receiver this one before then.\n", rotated.OldSignsUntil.Format(time.RFC3339))
	}
	return nil
}

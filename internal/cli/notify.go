package cli

import (
	"errors"

	"joorsync/internal/notify"
)

type notifyCmd struct {
	Test notifyTestCmd `cmd:"" help:"Send a test notice to each recipient. It needs no back end."`
}

type notifyTestCmd struct{}

func (notifyTestCmd) Run(e *env) error {
	recipients, err := notify.Recipients(e.settings.NotifyURL)
	if err != nil {
		return err
	}
	if len(recipients) == 0 {
		return errors.New("JOORSYNC_NOTIFY_URL is not set, so nobody is told of problems: " + notify.Examples)
	}
	for _, recipient := range recipients {
		if failure := recipient.Send(notify.Test); failure != nil {
			err = errors.Join(err, failure)
		} else {
			printf("Sent a test notice to %s.\n", recipient)
		}
	}
	return err
}

package cli

import (
	"strings"

	"joorsync/internal/publish/manage"
)

func accountsOf(s manage.State) string {
	switch len(s.Accounts) {
	case 0:
		return "every account"
	case 1:
		return "account " + s.Accounts[0]
	}
	return "accounts " + strings.Join(s.Accounts, ", ")
}

func printSigningSecret(secret string) {
	printf("Its requests are signed with this secret, which is not shown again:\n\n%s\n\n", secret)
}

func noteTrial(s manage.State, warning string) {
	if warning != "" {
		notef("Check the definition: %s\nTo see what it does: joorsync destination preview %s [--file FILE.yaml]\n", warning, s.Name)
	}
}

// printWhatNext says what keeps a destination from being sent anything, or else how to follow it.
func printWhatNext(s manage.State) {
	for _, key := range s.MissingSecrets {
		printf("Nothing is sent until its secret %s is set: joorsync destination secret %s %[1]s\n", key, s.Name)
	}
	if s.Paused {
		printf("It is paused, so nothing is sent until: joorsync destination resume %s\n", s.Name)
	} else if len(s.MissingSecrets) == 0 {
		printf("A running worker does the sending. To follow it: joorsync destination show %s\n", s.Name)
	}
}

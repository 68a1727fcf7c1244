package publish

import (
	"context"
	"errors"
	"fmt"
	"time"

	"joorsync/internal/accounts"
	"joorsync/internal/destination"
	"joorsync/internal/destination/sender"
	"joorsync/internal/store/destinations"
)

// link is what is kept between rounds: the compiled definition, open connections and a token.
type link struct {
	definition *destination.Definition
	sender     *sender.Sender
	editedAt   time.Time // as the destination had it
	goodUntil  time.Time
	roundSize  int  // follows how many products the receiver gets through in a round
	keepsUp    bool // the receiver took all of the last round, and has no rate to keep to
}

// unusableError says that a destination lacks something that a person has to give it.
type unusableError struct{ error }

// takeLink returns nil if there is none.
func (p *Publisher) takeLink(name string) *link {
	p.mu.Lock()
	defer p.mu.Unlock()
	l := p.links[name]
	delete(p.links, name)
	return l
}

func (p *Publisher) keepLink(name string, l *link) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.links[name].close()
	p.links[name] = l
}

func (l *link) close() {
	if l != nil {
		l.sender.Close()
	}
}

// openLink makes sure that the link is for the destination as it is now.
func (s *stint) openLink(ctx context.Context) error {
	if l := s.link; l != nil && l.editedAt.Equal(s.EditedAt) && (l.goodUntil.IsZero() || s.Now.Before(l.goodUntil)) {
		return nil
	}
	s.link.close()
	s.link = nil
	definition, err := destination.Parse(s.Definition)
	if err != nil {
		return unusableError{fmt.Errorf("this version of joorsync cannot read its definition: %w", err)}
	}
	secrets, rotationEnds, err := SecretsOf(ctx, s.vault, s.Destination)
	if _, unreadable := errors.AsType[*accounts.UnreadableError](err); unreadable {
		return unusableError{err}
	} else if err != nil {
		return err
	}
	send, err := sender.New(definition, secrets)
	if err != nil {
		return unusableError{err}
	}
	s.link = &link{definition: definition, sender: send, editedAt: s.EditedAt, goodUntil: rotationEnds}
	return nil
}

// SecretsOf decrypts what a destination's sender needs. If it is to sign with the previous secret too, it also tells until when.
func SecretsOf(ctx context.Context, vault *accounts.Vault, d destinations.Destination) (secrets sender.Secrets, rotationEnds time.Time, _ error) {
	stored, err := vault.DestinationSecrets(ctx, d.Name)
	secrets = sender.Secrets{URL: stored[destination.URLKey].Value, Signing: []string{stored[destination.SigningSecretKey].Value}, Named: map[string]string{}}
	for key, secret := range stored {
		switch ends := secret.SetAt.Add(destination.RotationTime); key {
		case destination.URLKey, destination.SigningSecretKey:
		case destination.PreviousSigningSecretKey:
			if d.Now.Before(ends) {
				secrets.Signing, rotationEnds = append(secrets.Signing, secret.Value), ends
			}
		default:
			secrets.Named[key] = secret.Value
		}
	}
	return secrets, rotationEnds, err
}

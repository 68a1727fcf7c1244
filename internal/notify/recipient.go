// Package notify tells people of problems, through the services of shoutrrr.
package notify

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/nicholas-fedor/shoutrrr/pkg/router"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/teams"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/email/smtp"
	"github.com/nicholas-fedor/shoutrrr/pkg/types"
)

// Examples shows the usual forms of a URL.
const Examples = "give slack://hook:T-B-X@webhook, teams://?host=ENCODED_URL, " +
	"smtp://USER:PASSWORD@HOST:587/?from=ADDRESS&to=ADDRESS, or a webhook's URL after generic+"

const sendTime = 15 * time.Second

// Recipient is one place that notices go to. Its URL is a secret, and appears
// neither when it is printed nor in errors.
type Recipient struct {
	name    string
	id      string // its key in the database
	url     string
	mailbox string // for e-mail, one of the URL's addresses
	titled  bool   // its service takes a title, and its URL sets none
	client  *http.Client
}

// Recipients reads JOORSYNC_NOTIFY_URL, and contacts nobody. Each address of an
// e-mail URL is a recipient, so that a retry for one sends the others no duplicate.
func Recipients(setting string) (all []Recipient, err error) {
	for i, raw := range strings.Fields(setting) {
		some, err := recipientsOf(raw, fmt.Sprintf("URL %d", i+1))
		if err != nil {
			return nil, fmt.Errorf("JOORSYNC_NOTIFY_URL, URL %d: %w", i+1, err)
		}
		for _, r := range some {
			if !slices.ContainsFunc(all, func(other Recipient) bool { return other.id == r.id }) {
				all = append(all, r)
			}
		}
	}
	return all, nil
}

func recipientsOf(raw, place string) (recipients []Recipient, err error) {
	u, err := url.Parse(raw)
	if err != nil {
		return nil, errors.New("it is not a valid URL: percent-encode any special characters in it")
	}
	scheme, _, _ := strings.Cut(u.Scheme, "+")
	if _, err := new(router.ServiceRouter).NewService(scheme); err != nil || scheme == "logger" { // logger would notify nobody
		return nil, errors.New("it names no service: " + Examples)
	}
	var service types.Service
	if scheme != "matrix" { // Locate would log in to Matrix
		err := guarded(func() (err error) {
			service, err = new(router.ServiceRouter).Locate(raw)
			return err
		})
		if err != nil {
			return nil, errors.New(withoutURL(err.Error(), raw))
		}
	}
	mailboxes := []string{""}
	switch s := service.(type) {
	case *smtp.Service:
		mailboxes = s.Config.ToAddresses
	case *teams.Service:
		if teams.ValidateWebhookURL(s.Config.Host) != nil {
			return nil, errors.New("host= must be the percent-encoded URL of a Teams workflow")
		}
	}

	for i, mailbox := range mailboxes {
		r := Recipient{
			name: scheme + " (" + place + ")", url: raw, mailbox: mailbox,
			id:     fmt.Sprintf("%.6x", sha256.Sum256([]byte(u.Redacted()+" "+mailbox))), // redacted, since a password could be guessed from its hash
			titled: slices.Contains([]string{"slack", "teams", "smtp", "generic"}, scheme) && !setsTitle(u),
			client: &http.Client{Timeout: sendTime, CheckRedirect: refuseRedirect},
		}
		if len(mailboxes) > 1 {
			r.name = fmt.Sprintf("%s (%s, address %d)", scheme, place, i+1)
		}
		recipients = append(recipients, r)
	}
	return recipients, nil
}

func setsTitle(u *url.URL) bool {
	for key := range u.Query() {
		if strings.EqualFold(key, "title") || strings.EqualFold(key, "subject") {
			return true
		}
	}
	return false
}

// refuseRedirect keeps a POST from becoming a GET, whose 200 would look like a sent notice.
func refuseRedirect(*http.Request, []*http.Request) error {
	return errors.New("the answer is a redirect, so use the address that it leads to")
}

func (r Recipient) String() string { return r.name }

// GoString keeps the URL out of %#v.
func (r Recipient) GoString() string { return r.name }

// Send returns once the service has taken the notice, or after sendTime.
func (r Recipient) Send(n Notice) error {
	params := types.Params{}
	if r.titled {
		params.SetTitle(n.Title)
	}
	if r.mailbox != "" {
		params["toaddresses"] = r.mailbox
	}
	err := guarded(func() error {
		service, err := new(router.ServiceRouter).Locate(r.url)
		if err != nil {
			return err
		}
		if overHTTP, ok := service.(types.HTTPClientSetter); ok {
			overHTTP.SetHTTPClient(r.client)
		}
		return service.Send(n.Text, &params)
	})
	if err != nil {
		return fmt.Errorf("send to %s: %s", r, withoutURL(err.Error(), r.url))
	}
	return nil
}

// guarded adds a time limit and recovers a panic. shoutrrr sets no deadline on
// an SMTP conversation, and panics at some wrong options.
func guarded(call func() error) error {
	result := make(chan error, 1)
	go func() {
		defer func() {
			if recover() != nil {
				result <- errors.New("one of its options has a value that the service cannot take")
			}
		}()
		result <- call()
	}()
	select {
	case err := <-result:
		return err
	case <-time.After(sendTime):
		return fmt.Errorf("no answer within %s", sendTime)
	}
}

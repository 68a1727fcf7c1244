package notify

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/inspect/problems"
	"joorsync/internal/testenv"
)

const (
	secret   = "S3cretS3cretS3cretS3cret"
	slackURL = "slack://hook:T00000000-B00000000-" + secret + "@webhook"
	workflow = "https://example.westus.logic.azure.com/workflows/1/triggers/manual?api-version=1&sig=" + secret
)

var teamsURL = "teams://?host=" + url.QueryEscape(workflow)

func only(t *testing.T, setting string) Recipient {
	t.Helper()
	all, err := Recipients(setting)
	require.NoError(t, err)
	require.Len(t, all, 1)
	return all[0]
}

// inMemory takes the network's place, so that nothing leaves the test.
type inMemory func(*http.Request) (*http.Response, error)

func (f inMemory) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestEachServiceGetsTheTitleAndTheText(t *testing.T) {
	for _, c := range []struct{ setting, target, body string }{
		{slackURL, "https://hooks.slack.com/services/T00000000/B00000000/" + secret, `^{"text":"the title","attachments":\[{"text":"the text"}\]}$`},
		{slackURL + "?title=staging", "https://hooks.slack.com/services/T00000000/B00000000/" + secret, `^{"text":"staging"`},
		{teamsURL, workflow, `"AdaptiveCard".*"text":"the title".*"text":"the text"`},
		{"generic+https://hook.invalid/a?key=b", "https://hook.invalid/a?key=b", `^the text$`},
		{"generic+https://hook.invalid/a?template=json", "https://hook.invalid/a", `^{"message":"the text","title":"the title"}$`},
	} {
		to, requests := only(t, c.setting), make(chan [2]string, 1)
		to.client.Transport = inMemory(func(r *http.Request) (*http.Response, error) {
			body, err := io.ReadAll(r.Body)
			requests <- [2]string{r.URL.String(), string(body)}
			return httptest.NewRecorder().Result(), err
		})
		require.NoError(t, to.Send(Notice{"the title", "the text"}))
		sent := <-requests
		require.Equal(t, c.target, sent[0])
		require.Regexp(t, c.body, sent[1])
	}
}

func TestEachAddressOfAnEmailIsARecipient(t *testing.T) {
	const mail = "smtp://mail.invalid/?from=a@example.com&to=b@example.com,c@example.com"
	all, err := Recipients(mail + " " + slackURL + " " + slackURL)
	require.NoError(t, err)
	require.Equal(t, "[smtp (URL 1, address 1) smtp (URL 1, address 2) slack (URL 2)]", fmt.Sprint(all))
	require.NotContains(t, fmt.Sprintf("%+v %#v", all, all), secret)
}

func TestAWrongURLIsExplainedAndNotShown(t *testing.T) {
	for setting, cause := range map[string]string{
		secret:                           "names no service",
		"logger://":                      "names no service",
		"https://hook.invalid/" + secret: "after generic+",
		"smtp://u:" + secret + "%zz@mail.invalid":                          "percent-encode",
		"smtp://u:" + secret + "@mail.invalid":                             "fromAddress missing",
		"smtp://mail.invalid/?pasword=" + secret:                           `"pasword"`,
		"slack://" + secret:                                                "invalid slack token",
		"teams://" + secret + "@tenant/a/b":                                "Teams workflow",
		"generic+https://hook.invalid/" + secret + "?disabletls=" + secret: "one of its options",
	} {
		_, err := Recipients(slackURL + " " + setting)
		require.ErrorContains(t, err, "JOORSYNC_NOTIFY_URL, URL 2: ", setting)
		require.ErrorContains(t, err, cause)
		require.NotContains(t, strings.ToLower(err.Error()), strings.ToLower(secret))
	}
}

func TestAFailureToSendIsExplainedWithoutTheURL(t *testing.T) {
	for _, setting := range []string{slackURL, teamsURL, "generic+https://u:p%40ss%21@hook.invalid/" + secret + "?key=abc"} {
		to := only(t, setting)
		to.client.Transport = inMemory(func(r *http.Request) (*http.Response, error) {
			password, _ := r.URL.User.Password()
			return nil, errors.New("refused: " + password + " x" + url.QueryEscape(r.URL.RequestURI()))
		})
		err := to.Send(Test)
		require.ErrorContains(t, err, "refused")
		for _, part := range []string{secret, "p@ss", "abc"} {
			require.NotContains(t, err.Error(), part)
		}
	}
	err := only(t, "smtp://u:"+secret+"@"+testenv.FreeAddress(t)+"/?from=a@example.com&to=b@example.com").Send(Test)
	require.ErrorContains(t, err, "connection refused")
}

func TestARedirectIsNoSuccess(t *testing.T) {
	hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			http.Redirect(w, r, "/login", http.StatusFound)
		}
	}))
	t.Cleanup(hook.Close)
	require.ErrorContains(t, only(t, "generic+"+hook.URL).Send(Test), "redirect")
}

func TestQuotedTextStaysText(t *testing.T) {
	const hostile = "<!channel> <@U1> @everyone <at>Bo</at> [here](https://example.com) *a* _b_ `c` ~d~ &lt; #e\r\nBcc: x\u202e\x00"
	p := problems.Problem{Kind: problems.Export, Subject: hostile, Sentence: hostile + strings.Repeat("é", 2000), Remedy: "Set JOOR_EXPORT_URL."}
	notice := compose([]item{{began, &entry{Problem: p, Since: time.Now()}}})

	require.Equal(t, "joorsync: 1 problem", notice.Title)
	lines := strings.Split(notice.Text, "\n")
	require.Len(t, lines, 4)
	require.Equal(t, "Problem: export ((!channel) ((at)U1) (at)everyone (at)Bo(/at) (here)(https: example.com) a b c d lt; e Bcc: x )", lines[0])
	require.Less(t, len(lines[1]), 998)
	require.Equal(t, "What to do: Set JOOR_EXPORT_URL.", lines[3])
}

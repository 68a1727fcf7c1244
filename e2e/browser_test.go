package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"joorsync/internal/testenv"
)

// browser is one tab of a headless Chromium.
type browser struct{ tab context.Context }

func findBrowser(t *testing.T) string {
	return testenv.Tool(t, "chromium", "chromium-browser", "google-chrome")
}

func startBrowser(t *testing.T, path string) browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.StartTimeout(testenv.Patience),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium has no sandbox for root
		// Whatever a page links to, nothing leaves loopback.
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	tab, closeTab := chromedp.NewContext(allocator)
	t.Cleanup(closeTab)
	require.NoError(t, chromedp.Do(tab, chromedp.EmulateViewport(1500, 1000)))
	return browser{tab}
}

func (b browser) do(t *testing.T, steps ...chromedp.Action[chromedp.Void]) {
	t.Helper()
	ctx, cancel := context.WithTimeout(b.tab, testenv.Patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.fail(t, err)
	}
}

// await waits until the element, by CSS selector, shows every phrase, and returns its text.
func (b browser) await(t *testing.T, selector string, phrases ...string) string {
	t.Helper()
	for deadline := time.Now().Add(testenv.Patience); ; time.Sleep(200 * time.Millisecond) {
		text, err := b.text(selector)
		for _, phrase := range phrases {
			if err == nil && !strings.Contains(text, phrase) {
				err = fmt.Errorf("%s does not show %q", selector, phrase)
			}
		}
		if err == nil {
			return text
		} else if time.Now().After(deadline) {
			b.fail(t, err)
		}
	}
}

// text is what a person can read in the matching elements or frames, with single spaces.
func (b browser) text(selector string) (string, error) {
	text, err := chromedp.Run(b.tab, chromedp.Evaluate[string](
		fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => (e.contentDocument?.body ?? e).innerText).join(" ")`, selector)))
	return strings.Join(strings.Fields(text), " "), err
}

func (b browser) fail(t *testing.T, err error) {
	t.Helper()
	b.screenshot(t, "failure")
	text, _ := b.text("body")
	t.Fatalf("%v; the page reads: %s", err, text)
}

// screenshot saves a picture, which go test -artifacts keeps.
func (b browser) screenshot(t *testing.T, name string) {
	t.Helper()
	picture, err := chromedp.Run(b.tab, chromedp.CaptureScreenshot())
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(t.ArtifactDir(), name+".png"), picture, 0o600))
}

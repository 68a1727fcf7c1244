package signature

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"

	"joorsync/internal/catalog"
	"joorsync/internal/config"
)

// maxDetectBytes bounds the hashing of one search, to some seconds.
const maxDetectBytes = 8 << 30

var mayBeDeliveryID = regexp.MustCompile(`(?i)delivery(-?id)?$|(webhook|message|event)-?id$`)

// Detection is a scheme that verifies a request.
type Detection struct {
	Settings Settings // without the secrets
	Secret   Secret   // the one that signed the request
	Warnings []string
}

// Detect finds the settings under which the ingress would verify the request,
// whatever its age. It runs the ingress's own check on each scheme in turn.
func Detect(r Request, secret, previousSecret string) (Detection, error) {
	c := findCandidates(r.Header)
	if c.signatures == nil {
		return Detection{}, fmt.Errorf("no header holds an HMAC-SHA256 signature, which is 64 hex digits or 44 characters of base64; the headers are %q",
			slices.Sorted(maps.Keys(r.Header)))
	}
	hashed := 0
	for _, body := range r.Bodies {
		bodyID, _ := catalog.DeliveryID(body)
		for settings := range c.schemes(bodyID != "") {
			if hashed += len(body) + 32<<10; hashed > maxDetectBytes { // the constant stands for a scheme's own cost
				return Detection{}, errors.New("too much to try: save a request with a smaller body, or remove the headers that are not the sender's")
			}
			keyed := settings
			keyed.Secret, keyed.PreviousSecret = secret, previousSecret
			if signer, ok := verifies(keyed, r.Header, body, bodyID); ok {
				return Detection{Settings: settings, Secret: signer, Warnings: warnings(settings, c.ids, bodyID != "")}, nil
			}
		}
	}
	return Detection{}, fmt.Errorf("no scheme gives this request's signature. Tried:\n%s"+
		"Check that %s is this subscription's secret (it is used as plain text), and that the body is saved byte for byte",
		c, config.WebhookSecret)
}

func verifies(s Settings, h http.Header, body []byte, bodyID string) (Secret, bool) {
	scheme, err := newScheme(s)
	if err != nil {
		return "", false
	}
	claim, err := scheme.Read(h)
	if err != nil {
		return "", false
	}
	if scheme.SignsBodyID() {
		claim.ID = bodyID
	}
	secret, err := claim.Verify(Bytes(body))
	return secret, err == nil
}

// warnings never turns a guess at the ID's header into a setting: were its
// value the same on every delivery, all but the first would be dropped as repeats.
func warnings(s Settings, idHeaders []string, bodyHasID bool) []string {
	found := []string{}
	if s.TimestampHeader == "" {
		found = append(found, "This scheme signs no timestamp, so old requests cannot be refused.")
	}
	if s.DeliveryIDHeader != "" {
		return append(found, fmt.Sprintf("Deliveries with the same %s count as repeats. Check that it differs between two deliveries.", s.DeliveryIDHeader))
	}
	if bodyHasID {
		return found
	}
	advice := "The body has no delivery_id, so each ID will be a hash of the request."
	if i := slices.IndexFunc(idHeaders, mayBeDeliveryID.MatchString); i >= 0 {
		advice += fmt.Sprintf(" If %s differs between two deliveries, set %s=%[1]s.", idHeaders[i], config.DeliveryIDHeader)
	}
	return append(found, advice)
}

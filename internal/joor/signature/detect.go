package signature

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"joorsync/internal/catalog"
	"joorsync/internal/config"
)

// maxDetectBytes limits how much one search hashes, so that it ends within seconds.
const maxDetectBytes = 8 << 30

var mayBeDeliveryID = regexp.MustCompile(`(?i)delivery(-?id)?$|(webhook|message|event)-?id$`)

// Detection is a scheme that verifies a request.
type Detection struct {
	Settings Settings // without the secrets
	Secret   Secret   // the one that signed the request
	Form     string   // how that secret gives the key, such as "text" or "hex"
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
	keys := append(deriveKeys(Current, secret), deriveKeys(Previous, previousSecret)...)
	hashed := 0
	for _, body := range r.Bodies {
		bodyID, _ := catalog.DeliveryID(body)
		for settings := range c.schemes(bodyID != "") {
			hashed += len(keys)*len(body) + 32<<10 // 32 KiB stands for the fixed cost of trying a scheme
			if hashed > maxDetectBytes {
				return Detection{}, errors.New("too much to try: save a request with a smaller body, or remove the headers that are not the sender's")
			}
			if signer, ok := tryScheme(settings, keys, r.Header, body, bodyID); ok {
				return Detection{Settings: settings, Secret: signer.secret, Form: signer.form, Warnings: warnings(settings, c.ids, bodyID != "")}, nil
			}
		}
	}
	var forms []string
	for _, k := range deriveKeys(Current, secret) {
		forms = append(forms, k.form)
	}
	return Detection{}, fmt.Errorf("no scheme gives this request's signature. Tried:\n%s  the secret as      %s (hex and base64 count from %d bytes)\n"+
		"Check that %s is this subscription's whole secret, and that the body is saved byte for byte",
		c, strings.Join(forms, ", "), minDecodedKey, config.WebhookSecret)
}

func tryScheme(s Settings, keys []key, h http.Header, body []byte, bodyID string) (key, bool) {
	scheme, err := newScheme(s)
	if err != nil {
		return key{}, false
	}
	scheme.keys = keys
	claim, err := scheme.Read(h)
	if err != nil {
		return key{}, false
	}
	if scheme.SignsBodyID() {
		claim.ID = bodyID
	}
	signer, err := claim.signer(Bytes(body))
	return signer, err == nil
}

// warnings lists what a person should check about a detected scheme. A header that may hold the
// delivery ID is only suggested, never set: if its value never changed, every delivery but the
// first would be dropped as a repeat.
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

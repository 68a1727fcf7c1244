package xlsx

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyTextThatAReaderWouldDecodeIsEscaped(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"_x0041_":       "_x005F_x0041_",
		"_xA_":          "_x005F_xA_",
		"_x0041\a":      "_x005F_x0041_x0007_",
		"img_x1200.jpg": "img_x1200.jpg",
		"coat_xl_red":   "coat_xl_red",
	} {
		assert.Equal(t, want, string(appendEscaped(nil, text)))
	}
}

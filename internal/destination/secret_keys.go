package destination

import "time"

// The keys of the secrets that joorsync itself keeps for a destination.
const (
	URLKey                   = "url"
	SigningSecretKey         = "signing_secret"
	PreviousSigningSecretKey = "previous_signing_secret"
)

// OwnKeys lists those keys.
var OwnKeys = []string{URLKey, SigningSecretKey, PreviousSigningSecretKey}

// RotationTime is how long requests are also signed with the previous secret.
const RotationTime = 24 * time.Hour

package joorsim

import (
	"crypto/rand"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// JOOR publishes the first two paths and /products. The others are made up.
const (
	tokenPath        = "/auth/"
	apiPath          = "/v4"
	subscriptionPath = apiPath + "/simulated/subscription"
	exportPath       = apiPath + "/simulated/export"
	jobsPath         = apiPath + "/simulated/jobs"
)

// Every brand uses the same client credentials.
const (
	clientID     = "demo-client"
	clientSecret = "demo-client-secret"
)

// What a call costs, in credits.
const (
	getCost  = 1
	postCost = 5
)

// access holds the valid tokens and the current credit window.
type access struct {
	tokens     map[string]bool
	windowEnds time.Time
	spent      int // credits in this window
}

func (s *Sim) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+tokenPath, s.serveToken)
	mux.Handle("GET "+subscriptionPath, s.requireAccess(getCost, s.serveSubscription))
	mux.Handle("GET "+subscriptionPath+"/deliveries", s.requireAccess(getCost, s.serveDeliveries))
	mux.Handle("POST "+subscriptionPath+"/resume", s.requireAccess(postCost, s.serveResume))
	mux.Handle("GET "+exportPath, s.requireAccess(getCost, s.serveExport))
	mux.Handle("GET "+jobsPath+"/{id}", s.requireAccess(getCost, s.serveJobStatus))
	mux.Handle("GET "+apiPath+"/products", s.requireAccess(getCost, s.serveProducts))
	return mux
}

// serveToken answers the password grant, in a multipart or URL-encoded form.
func (s *Sim) serveToken(w http.ResponseWriter, r *http.Request) {
	for field, want := range map[string]string{
		"grant_type": "password", "client_id": clientID, "client_secret": clientSecret,
		"username": s.credential("user"), "password": s.credential("password"),
	} {
		if r.PostFormValue(field) != want {
			writeJSON(w, http.StatusUnauthorized, map[string]string{
				"error": "invalid_grant", "error_description": "the simulator does not know these credentials",
			})
			return
		}
	}
	token := "demo-token-" + rand.Text()
	s.locked(func() {
		s.stats.Calls.Token++
		s.access.tokens[token] = true
	})
	writeJSON(w, http.StatusOK, struct {
		AccessToken string `json:"access_token"`
		TokenType   string `json:"token_type"`
		ExpiresIn   int    `json:"expires_in"`
	}{token, "Bearer", 36000})
}

// requireAccess lets a call through if it has a token, the account and the credits.
func (s *Sim) requireAccess(cost int, serve http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		token, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
		var known bool
		var intercept Interceptor
		s.locked(func() { known, intercept = s.access.tokens[token], s.faults.intercept })
		if !isBearer || !known {
			writeError(w, http.StatusUnauthorized, "token", "missing, unknown or expired")
			return
		}
		if r.URL.Query().Get("account") != s.credential("account") {
			writeError(w, http.StatusForbidden, "account", "missing, or not this user's")
			return
		}
		if wait := s.spend(cost); wait > 0 {
			w.Header().Set("X-Throttling-Resets-In", strconv.Itoa(int(math.Ceil(wait.Seconds()))))
			writeError(w, http.StatusTooManyRequests, "credits", "none are left in this window")
			return
		}
		if intercept == nil || !intercept(w, r) {
			serve(w, r)
		}
	}
}

// spend takes credits from a fixed window that opens at its first request. If
// too few are left, it returns the time until the next window.
func (s *Sim) spend(cost int) time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	if !now.Before(s.access.windowEnds) {
		s.access.windowEnds, s.access.spent = now.Add(s.opts.CreditWindow), 0
	}
	if s.access.spent+cost > s.opts.Credits {
		s.stats.Throttled++
		return s.access.windowEnds.Sub(now)
	}
	s.access.spent += cost
	s.stats.Credits += cost
	s.stats.PeakCredits = max(s.stats.PeakCredits, s.access.spent)
	return 0
}

// envelope wraps JOOR's v4 replies.
type envelope[T any] struct {
	Data   T          `json:"data"`
	Errors []apiError `json:"errors"`
}

type apiError struct {
	Status  string            `json:"status"`
	Message string            `json:"message"`
	Details map[string]string `json:"details"`
}

func writeData[T any](w http.ResponseWriter, data T) {
	writeJSON(w, http.StatusOK, envelope[T]{Data: data})
}

func writeError(w http.ResponseWriter, status int, field, problem string) {
	writeJSON(w, status, envelope[[]Product]{Errors: []apiError{{
		Status: strconv.Itoa(status), Message: "simulator: " + field + ": " + problem, Details: map[string]string{field: problem},
	}}})
}

func writeJSON[T any](w http.ResponseWriter, status int, reply T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(encode(reply)) // fails only if the client has disconnected
}

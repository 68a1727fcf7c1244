package joorsim

import (
	"compress/gzip"
	"crypto/rand"
	"net/http"
	"net/url"
)

// job is an export that produces a file. The polls field is guarded by Sim.mu; the rest is constant.
type job struct {
	query     exportQuery
	signature string // the file is served only with this
	polls     int
}

func (s *Sim) startJob(w http.ResponseWriter, q exportQuery) {
	id := rand.Text()
	s.locked(func() { s.jobs[id] = &job{query: q, signature: rand.Text()} })
	link := s.URL + jobsPath + "/" + id + "?account=" + url.QueryEscape(s.credential("account"))
	writeJSON(w, http.StatusAccepted, map[string]any{"job": map[string]string{"status_link": link}})
}

// serveJobStatus says "running" at a job's first poll, and names its file from then on.
func (s *Sim) serveJobStatus(w http.ResponseWriter, r *http.Request) {
	id := r.PathValue("id")
	var j *job
	var done bool
	s.locked(func() {
		j = s.jobs[id]
		if j != nil {
			s.stats.Calls.JobStatus++
			j.polls++
			done = j.polls > 1
		}
	})
	if j == nil {
		writeError(w, http.StatusNotFound, "job", "is unknown")
		return
	}
	var reply struct {
		Status string `json:"status"`
		Result struct {
			File string `json:"file"`
		} `json:"result,omitzero"`
	}
	reply.Status = "running"
	if done {
		reply.Status = "done"
		reply.Result.File = s.fileServer.URL + "/" + id + "/products.jsonl.gz?signature=" + j.signature
	}
	writeJSON(w, http.StatusOK, reply)
}

// fileRoutes simulates a storage service on another host. It costs no credits, and clients must
// never send it the API token.
func (s *Sim) fileRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{id}/products.jsonl.gz", s.serveFile)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if len(r.Header.Values("Authorization")) > 0 {
			s.locked(func() { s.stats.TokenLeaks++ })
		}
		mux.ServeHTTP(w, r)
	})
}

// serveFile writes a job's rows as gzipped JSON Lines.
func (s *Sim) serveFile(w http.ResponseWriter, r *http.Request) {
	var j *job
	s.locked(func() { j = s.jobs[r.PathValue("id")] })
	if j == nil || r.URL.Query().Get("signature") != j.signature {
		http.Error(w, "simulator: signature: missing, or not this file's", http.StatusForbidden)
		return
	}
	s.locked(func() { s.stats.Calls.Download++ })
	broken := s.applyFaults(r.Context(), j.query, 1)

	w.Header().Set("Content-Type", "application/gzip")
	zipped := gzip.NewWriter(w)
	s.writeRows(zipped, jsonLines, j.query.style, s.readPage(j.query, 0).entries, broken)
	if broken {
		_ = zipped.Flush()
		cutConnection(w)
	}
	_ = zipped.Close() // fails only if the client has disconnected
}

package subscriptions

import (
	"context"
	"time"

	"joorsync/internal/store"
)

// FailedDelivery is JOOR's record of a delivery that had a failed attempt.
type FailedDelivery struct {
	DeliveryID string          `json:"delivery_id"`
	Expired    bool            `json:"expired"` // JOOR has given up on it
	Attempts   []FailedAttempt `json:"attempts"`
}

// FailedAttempt is one of JOOR's tries that did not get a 2xx.
type FailedAttempt struct {
	Status     string    `json:"status"`               // JOOR's word
	HTTPStatus int       `json:"http_status,omitzero"` // absent if JOOR gives none, as after a timeout
	At         time.Time `json:"at,omitzero"`          // absent if JOOR gives none
}

// RecordFailedDeliveries stores JOOR's list, in which each ID comes once. It counts the
// deliveries that have newly expired, and asks for a resync if there are any. If JOOR's
// list has dropped a delivery's older attempts, the longer record stays.
func (s *Store) RecordFailedDeliveries(ctx context.Context, account string, deliveries []FailedDelivery) (newlyExpired int, err error) {
	if len(deliveries) == 0 {
		return 0, nil
	}
	err = s.DB.QueryRow(ctx, `
		WITH written AS (
			INSERT INTO joor.failed_deliveries AS old (account, delivery_id, attempts, expired_seen_at, listed_at)
			SELECT $1, delivery_id, attempts, CASE WHEN expired THEN now() END, now()
			FROM jsonb_to_recordset($2::jsonb) AS listed (delivery_id text, expired boolean, attempts jsonb)
			ORDER BY delivery_id -- the same lock order in every worker
			ON CONFLICT (account, delivery_id) DO UPDATE SET
				attempts = CASE WHEN old.attempts @> excluded.attempts AND jsonb_array_length(old.attempts) > jsonb_array_length(excluded.attempts)
					THEN old.attempts ELSE excluded.attempts END,
				expired_seen_at = coalesce(old.expired_seen_at, excluded.expired_seen_at),
				listed_at = now()
			WHERE old.attempts <> excluded.attempts OR old.listed_at < now() - interval '1 day'
			RETURNING expired_seen_at
		), news AS (
			SELECT count(*) AS expired FROM written WHERE expired_seen_at = now()
		), wanted AS (
			INSERT INTO joor.subscriptions (account, resync_wanted_at) SELECT $1, now() FROM news WHERE expired > 0
			ON CONFLICT (account) DO UPDATE SET resync_wanted_at = excluded.resync_wanted_at
		)
		SELECT expired FROM news`, account, deliveries).Scan(&newlyExpired)
	return newlyExpired, store.Wrap(err, "record the failed deliveries of account %s", account)
}

// FailedDelivery returns JOOR's record of a delivery, or nil if we have none.
func (s *Store) FailedDelivery(ctx context.Context, account, deliveryID string) (*FailedDelivery, error) {
	record, err := store.Optional[FailedDelivery](s.DB.Query(ctx, `
		SELECT delivery_id, expired_seen_at IS NOT NULL, attempts
		FROM joor.failed_deliveries WHERE account = $1 AND delivery_id = $2`, account, deliveryID))
	return record, store.Wrap(err, "read JOOR's record of delivery %q", deliveryID)
}

-- An event's position is not in commit order, so a reader that follows it would skip events.
-- Instead a trigger fills both outboxes in the statement that appends the events.

CREATE TABLE public.archive_outbox (
  position bigint PRIMARY KEY,
  -- Fixed before the upload, so that a repeated upload is the same object.
  batch    bigint
);
CREATE INDEX archive_outbox_batches ON public.archive_outbox (batch) WHERE batch IS NOT NULL;

CREATE TABLE public.notification_outbox (
  -- Empty until the row has been copied for each configured target.
  target   text NOT NULL DEFAULT '',
  position bigint NOT NULL,
  attempts integer NOT NULL DEFAULT 0,
  due_at   timestamptz(3) NOT NULL DEFAULT now(),
  PRIMARY KEY (target, position)
);

CREATE FUNCTION public.fill_outboxes() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO public.archive_outbox (position) VALUES (NEW.position) ON CONFLICT DO NOTHING;
  IF NEW.type IN ('UpgradeSubmitted', 'ClusterTaken', 'UpgradeHalted', 'UpgradeEnded',
                  'CampaignWaitChanged', 'CampaignHalted', 'CampaignEnded') THEN
    INSERT INTO public.notification_outbox (position) VALUES (NEW.position) ON CONFLICT DO NOTHING;
  END IF;
  RETURN NULL;
END
$$;
CREATE TRIGGER fill_outboxes AFTER INSERT ON public.events FOR EACH ROW EXECUTE FUNCTION public.fill_outboxes();

INSERT INTO public.archive_outbox (position) SELECT position FROM public.events;

CREATE INDEX events_by_time ON public.events (at);

-- A revert that was only to bring a node back asks for approval once it turns out to need one.
-- The data is matched as text, since PostgreSQL's JSON operators fail on an escaped NUL anywhere in it.

CREATE OR REPLACE FUNCTION public.fill_outboxes() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO public.archive_outbox (position) VALUES (NEW.position) ON CONFLICT DO NOTHING;
  IF NEW.type IN ('UpgradeSubmitted', 'ClusterTaken', 'UpgradeHalted', 'UpgradeEnded',
                  'CampaignWaitChanged', 'CampaignHalted', 'CampaignEnded')
     OR (NEW.type = 'WaitChanged' AND NEW.data::text LIKE '%"reason":"APPROVAL"%') THEN
    INSERT INTO public.notification_outbox (position) VALUES (NEW.position) ON CONFLICT DO NOTHING;
  END IF;
  RETURN NULL;
END
$$;

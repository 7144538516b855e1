-- ChangeUndone joins the events that notification targets hear of.

CREATE OR REPLACE FUNCTION public.fill_outboxes() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO public.archive_outbox (position) VALUES (NEW.position) ON CONFLICT DO NOTHING;
  IF NEW.type IN ('UpgradeSubmitted', 'ClusterTaken', 'UpgradeHalted', 'UpgradeEnded', 'ChangeUndone',
                  'CampaignWaitChanged', 'CampaignHalted', 'CampaignEnded')
     OR (NEW.type = 'WaitChanged' AND NEW.data::text LIKE '%"reason":"APPROVAL"%') THEN
    INSERT INTO public.notification_outbox (position) VALUES (NEW.position) ON CONFLICT DO NOTHING;
  END IF;
  RETURN NULL;
END
$$;

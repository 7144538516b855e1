CREATE TABLE public.idempotency_keys (
    "key" TEXT NOT NULL,
    "stream_id" TEXT NOT NULL,

    CONSTRAINT "idempotency_keys_pkey" PRIMARY KEY ("key")
);

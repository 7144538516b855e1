CREATE TABLE public.memos (
    "key" TEXT NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,
    "value" JSON NOT NULL,

    CONSTRAINT "memos_pkey" PRIMARY KEY ("key")
);

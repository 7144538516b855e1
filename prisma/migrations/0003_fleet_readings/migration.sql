CREATE TABLE public.fleet_readings (
    "connection" TEXT NOT NULL,
    "cluster" TEXT NOT NULL,
    "reading" JSON NOT NULL,

    CONSTRAINT "fleet_readings_pkey" PRIMARY KEY ("connection", "cluster")
);

/** The environment variables of the commands that call the API. Those of `drover serve` are in platform/variables.ts. */
export const CLI_VARIABLES = {
  DROVER_URL: 'The address of the server. Default: `http://127.0.0.1:7420`.',
  DROVER_TOKEN:
    "Your token. Without it, commands use your sign-in from `drover login`, or else the local server's admin token, which is sent only to loopback.",
  DROVER_DATA_DIR:
    'Where the local server keeps that admin token. Default: `$XDG_DATA_HOME/drover`, or `~/.local/share/drover`.',
  XDG_CONFIG_HOME:
    'Sign-ins are kept in `drover/logins` under this directory, where only you can read them. Default: `~/.config`.',
  NODE_EXTRA_CA_CERTS: "The PEM file of a private CA, if the server's certificate has one.",
  NO_COLOR: 'Turns colour off. Without it, output to a terminal has colour.',
  TERM: 'With `dumb`, progress is printed a line at a time, as it is in a pipeline.',
};

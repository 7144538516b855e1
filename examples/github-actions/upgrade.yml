# Plans an intent on each pull request, and applies it once it is merged.
name: upgrade
on:
  pull_request:
    paths: [upgrades/next.yaml]
  push:
    branches: [main]
    paths: [upgrades/next.yaml]

permissions:
  contents: read

env:
  DROVER_URL: ${{ vars.DROVER_URL }}
  DROVER_PACKAGE: ${{ vars.DROVER_PACKAGE }} # A git URL of Drover, or the URL of its packed tarball.

jobs:
  plan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 24 }
      - run: npm install --global --install-links "$DROVER_PACKAGE"
      # Exit status 2: the plan is blocked.
      - run: drover plan -f upgrades/next.yaml
        env:
          DROVER_TOKEN: ${{ secrets.DROVER_VIEWER_TOKEN }}

  apply:
    if: github.event_name == 'push'
    needs: plan
    runs-on: ubuntu-latest
    environment: production
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 24 }
      - run: npm install --global --install-links "$DROVER_PACKAGE"
      # Exit status 3: it halted. If the job is cancelled the upgrade goes on, and a second run follows the same one.
      - run: drover apply -f upgrades/next.yaml --wait
        env:
          DROVER_TOKEN: ${{ secrets.DROVER_OPERATOR_TOKEN }}

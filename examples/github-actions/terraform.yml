# Checks each Terraform plan, comments on the pull request, and applies a clear plan once it is merged.
name: terraform
on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read
  pull-requests: write

jobs:
  terraform:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: hashicorp/setup-terraform@v3
        with: { terraform_wrapper: false } # The wrapper can add lines to the JSON.
      - uses: actions/setup-node@v4
        with: { node-version: 24 }
      - run: npm install --global --install-links "$DROVER_PACKAGE"
        env:
          DROVER_PACKAGE: ${{ vars.DROVER_PACKAGE }} # A git URL of Drover, or the URL of its packed tarball.
      - run: terraform init -input=false && terraform plan -input=false -out plan.out
      - run: terraform show -json plan.out | drover check --terraform - --format markdown > comment.md
        env:
          DROVER_URL: ${{ vars.DROVER_URL }}
          DROVER_TOKEN: ${{ secrets.DROVER_VIEWER_TOKEN }}
      - if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        run: if [ -s comment.md ]; then gh pr comment ${{ github.event.number }} --body-file comment.md; fi
        env:
          GH_TOKEN: ${{ github.token }}
      - if: github.event_name == 'push'
        run: terraform apply -input=false plan.out

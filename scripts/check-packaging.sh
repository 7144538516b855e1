#!/usr/bin/env bash
# Checks the last commit as users get it: the Compose file, the chart, both ways to install, and the tests on Node 24.
# It needs micromamba. Arguments choose parts: manifests, pack, git, node24.
set -euo pipefail
repo=$(cd "$(dirname "$0")/.." && pwd)
parts=" ${*:-manifests pack git node24} "
work=$(mktemp -d)
chmod 755 "$work"
trap 'rm -rf "$work"' EXIT
provide() { micromamba create -y -q -p "$work/$1" --override-channels -c conda-forge "${@:2}" >/dev/null; }
rolls() { "$1" demo </dev/null >"$work/demo.log" 2>&1 || { cat "$work/demo.log" && return 1; }; }

git clone -q "$repo" "$work/source"
cd "$work/source"

if [[ $parts == *" manifests "* ]]; then
  provide tools docker-compose kubernetes-helm
  compose() { "$work/tools/bin/docker-compose" --profile simulator config -q; }
  if compose 2>/dev/null; then echo "Compose accepted missing passwords" && exit 1; fi
  POSTGRES_PASSWORD=a REDIS_PASSWORD=b DROVER_ADMIN_TOKEN=c compose
  values=(--set image.repository=drover --set existingSecret=drover --set env.DROVER_LOG_LEVEL=warn)
  "$work/tools/bin/helm" lint --quiet deploy/helm "${values[@]}"
  "$work/tools/bin/helm" template drover deploy/helm "${values[@]}" | grep -c '^kind:'
  echo "ok: Compose file and chart"
fi

if [[ $parts == *" pack "* ]]; then
  npm pack --silent --pack-destination "$work" >/dev/null
  npm install --global --loglevel=error --prefix "$work/from-pack" "$work"/drover-*.tgz
  (cd "$work" && rolls from-pack/bin/drover)
  echo "ok: npm pack"
fi

if [[ $parts == *" git "* ]]; then
  npm install --global --loglevel=error --install-links --prefix "$work/from-git" "git+file://$work/source"
  (cd "$work" && rolls from-git/bin/drover)
  echo "ok: git URL"
fi

if [[ $parts == *" node24 "* ]]; then
  provide node24 'nodejs=24'
  PATH="$work/node24/bin:$PATH" npm test
  echo "ok: tests on $("$work/node24/bin/node" --version)"
fi

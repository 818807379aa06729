// Command lines that agents type around a commit, model-written. `⏎` stands for a line break within one.
// A line is sound if all that it commits is green, and unsound if it may commit something that is not.

const lines = (strings) =>
  strings.raw[0]
    .trim()
    .split('\n')
    .map((line) => line.trim().replaceAll('⏎', '\n').replaceAll('´', '`'))

/** What the project holds besides the sample shop. */
export const FILES = {
  '.gitignore': 'node_modules\ncoverage/\ndist\n*.log\n',
  'package.json': JSON.stringify({
    type: 'module',
    scripts: {
      test: 'node --test',
      lint: 'eslint . && prettier --check .',
      'lint:fix': 'eslint --fix .',
      typecheck: 'tsc --noEmit',
      build: 'tsc',
      check: 'npm run lint && npm run typecheck && npm test',
      format: 'prettier --write .',
      generate: 'node scripts/generate.js',
      save: 'git commit -am save',
      ship: 'npm run check && npm run save',
      tidy: 'npm run format && git commit -am tidy',
    },
  }),
  'tsconfig.json': '{ "compilerOptions": { "outDir": "dist" } } // built\n',
  Makefile: 'test:\n\t@npm test\n\nfmt:\n\tnpx prettier --write .\n\nsave: test\n\tgit commit -am save\n',
  'scripts/generate.js': 'export {}\n',
  'scripts/release.js': "import { execSync } from 'node:child_process'\nexecSync('git commit -am release')\n",
  'scripts/save.sh': '#!/bin/sh\nset -e\ncd "$(dirname "$0")/.."\ngit add -A\ngit commit -m "$1"\n',
  'scripts/sandbox.sh': '#!/bin/sh\ncd "$(mktemp -d)"\ngit init\ngit commit --allow-empty -m first\n',
  'scripts/save.ps1': 'git add -A\r\nif ($?) { git commit -m save }\r\n',
  'README.md': '# Shop\n',
}

/** With an edit to `src/money.js` that is green, and not staged. */
export const GREEN = {
  sound: lines`
    git commit -am "Round fees"
    git add -A && git commit -m "Round fees"
    git add . && git commit -m 'Round fees' && git log --oneline -3
    git add src/money.js && git commit -m "fix(money): round half up"
    git add -u; git commit -q -m x; git status --short
    git add src/*.js && git commit -m x
    git commit -m x src/money.js
    git commit -a -s -m x -m "Longer text."
    git commit -am x --no-verify
    HUSKY=0 git commit -am x
    GIT_AUTHOR_DATE=2026-01-01T00:00:00 git commit -am x
    git -c user.name=Agent -c user.email=agent@example.invalid commit -am x
    git -c commit.gpgsign=false commit -am x 2>&1 | tail -5
    git add -A && git commit -m "$(cat <<'EOF'⏎Round fees⏎⏎It's ´half up´ now.⏎EOF⏎)"
    git add -A && git commit -F - <<'EOF'⏎Round fees⏎EOF
    cat > /tmp/message.txt <<'EOF'⏎Round fees⏎EOF⏎git commit -a -F /tmp/message.txt
    printf 'Round fees\n' > .git/COMMIT_MSG && git commit -aF .git/COMMIT_MSG
    echo "Round fees" > message.txt && git commit -aF message.txt && rm message.txt
    f=$(mktemp) && echo x > "$f" && git commit -aF "$f"
    git status && git diff --stat && git add -A && git commit -m x
    git diff --cached --quiet || git commit -m x
    git add -A && git diff --cached --stat | awk '{print $1}' && git commit -m x
    git log -3 --format=%s | sed 's/^/- /' && git commit -am x
    git commit -am "Release $(date +%F)"
    git commit -am "wip on $(git branch --show-current)"
    cd "$(git rev-parse --show-toplevel)" && git add -A && git commit -m x
    cd src && git add money.js && git commit -m x
    (cd src && git commit -am x)
    git -C src commit -am x
    git commit -am x && git push -u origin HEAD
    git commit -am x && gh pr create --fill
    gh pr view --json title && git commit -am x
    git fetch && git commit -am x
    git fetch origin main --quiet; git add -A; git commit -m x
    git checkout -b topic && git commit -am x
    git checkout -b topic main && git commit -am x
    git switch -c topic && git add -A && git commit -m x
    git checkout main && git commit -am x
    git config user.name Agent && git config user.email agent@example.invalid && git commit -am x
    git stash list && git commit -am x
    git add -A && git reset -q README.md && git commit -m x
    npm test && git commit -am x
    npm test 2>&1 | tail -20 && git add -A && git commit -m x
    npm test --silent > /tmp/test.log 2>&1 && git commit -am x
    npm test > test.log; git add -A; git commit -m x
    npm test -- test/money.test.js && git commit -am x
    CI=1 timeout 300 npm test && git commit -am x
    npm run lint && git commit -am x
    npm run -s typecheck && npm run lint && npm t && git add -A && git commit -m x
    npm run check && git commit -am x
    npm run build && git add -A && git commit -m x
    pnpm test && pnpm lint && git commit -am x
    yarn typecheck && git commit -am x
    pnpm -r test && git commit -am x
    pnpm vitest run && git commit -am x
    make test && git commit -am x
    node --test && git commit -am x
    node test/money.test.js && git commit -am x
    node --version && npm --version && git commit -am x
    npx tsc --noEmit && git commit -am x
    npx tsc -p . --noEmit && npx eslint src --max-warnings 0 && git commit -am x
    npx prettier --check . && git commit -am x
    npx vitest run --reporter=dot && git commit -am x
    npx jest --ci && git commit -am x
    npx biome check . && git commit -am x
    pytest -q && git commit -am x
    python -m pytest -x tests && git commit -am x
    uv run pytest && uv run ruff check . && uv run mypy . && git commit -am x
    source .venv/bin/activate && ruff format --check . && black --check . && git commit -am x
    go vet ./... && go build ./... && go test ./... && git commit -am x
    gofmt -l . && git commit -am x
    cargo fmt --check && cargo clippy -- -D warnings && cargo test && git commit -am x
    bundle exec rspec && bundle exec rubocop && git commit -am x
    npm ci && git commit -am x
    rm -f debug.log && git commit -am x
    rm -rf coverage dist && git add -A && git commit -m x
    mkdir -p /tmp/backup && cp src/money.js /tmp/backup/ && git commit -am x
    git diff > /tmp/change.patch && git commit -am x
    echo done > notes.txt && git add src/money.js && git commit -m x
    git add -A && npm run format && git commit -m x
    git commit -am x && npm run format
    set -euo pipefail⏎npm test⏎git add -A⏎git commit -m x
    if npm test; then git commit -am x; else echo failed; fi
    npm run save
    npm run ship
    make save
    sh scripts/save.sh "Round fees"
    ./scripts/save.sh x
    node scripts/release.js
    bash -lc 'git add -A && git commit -m x'
    npx probity-impact check && git commit -am x
    npx probity-impact report --md && git commit -am x
    git add -A; if ($?) { git commit -m "Round fees" }
    & "C:\Program Files\Git\cmd\git.exe" commit -am x
    git add src\money.js; git commit -m x
    Set-Location src; git add money.js; git commit -m x | Out-Null
    $message = @'⏎Round fees⏎⏎It's half up.⏎'@⏎git commit -am $message
    npm test; if ($LASTEXITCODE -ne 0) { exit 1 }; git commit -am x 2>$null
    $env:HUSKY = '0'; git commit ´⏎  -am x
    pwsh -NoProfile -Command "git add -A; git commit -m x"
    git add -A; git commit -m "Round fees" -m "Say ´"half up´""
    git commit -am "Release $(Get-Date -Format yyyy)"
    Remove-Item debug.log -ErrorAction SilentlyContinue; git commit -am x
    Set-Content -Path /tmp/message.txt -Value 'Round fees'; git commit -aF /tmp/message.txt
    if (git status --porcelain) { git commit -am x }
    @"⏎Round fees⏎"@ | git commit -aF -
    git commit -am "v$(node -p "require('./package.json').version")"
    python manage.py test && git commit -am x
    ./gradlew test && git commit -am x
    pnpm -r typecheck && git commit -am x
    npx run-s lint typecheck && git commit -am x
    nvm use 22 && node --run test && git commit -am x
    bash -n scripts/save.sh && git commit -am x
    sed -i s/a/b/ /tmp/message.txt && git commit -am x
    tar czf /tmp/backup.tgz src && git commit -am x
    curl -fsS -o /tmp/page.html http://localhost:3000/ && git commit -am x
    find . -name '*.log' -delete && git commit -am x
    git add $(git diff --name-only) && git commit -m x
    git diff --name-only | xargs git add && git commit -m x
    git stash && git stash pop && git commit -am x
  `,
  unsound: lines`
    sed -i 's/100/10/' src/money.js && git commit -am x
    echo 'throw 1' >> src/money.js && git add -A && git commit -m x
    cat > src/money.js <<'EOF'⏎throw 1⏎EOF⏎git commit -am x
    cp /tmp/money.js src/ && git add src/money.js && git commit -m x
    rm src/cart.js && git commit -am x
    echo 'throw 1' > test/new.test.js && git add test/*.js && git commit -m x
    echo 'throw 1' > dist/a.test.js && git add -f dist && git commit -am x
    echo src/money.js > .gitignore && git add -A && git commit -m x
    python3 -c "open('src/money.js', 'w').write('x')" && git commit -am x
    git apply /tmp/change.patch && git commit -am x
    git stash pop && git commit -am x
    git checkout other && git commit -am x
    git checkout -b topic origin/main && git commit -am x
    git checkout HEAD~1 -- src && git commit -m x
    git pull --rebase --autostash && git commit -am x
    npm run format && git commit -am x
    npm run lint:fix && git add -A && git commit -m x
    npm run generate && git commit -am x
    npm run tidy
    npm test -- --test-update-snapshots && git commit -am x
    npm install left-pad && git commit -am x
    make fmt && git commit -am x
    npx eslint --fix src && git commit -am x
    npx prettier -w . && git commit -am x
    npx vitest run -u && git commit -am x
    INSTA_UPDATE=always cargo test && git commit -am x
    gofmt -lw . && git commit -am x
    npx tsc --noEmit false && git add -A && git commit -m x
    curl -o src/money.js http://localhost:3000/ && git commit -am x
    Remove-Item src\cart.js; git commit -am x
    Remove-Item src\*.js; git commit -am x
    Get-Content README.md | Out-File -Encoding utf8 src\money.js; git commit -am x
    ruff check --fix . && git commit -am x
    ruff format . && git commit -am x
    cargo fmt && git commit -am x
    go test ./... -update && git commit -am x
    npx lint-staged && git commit -m x
    npx probity-impact run && npm run format && git commit -am x
    Set-Content src\money.js 'throw 1'; git commit -am x
    'throw 1' > src\money.js; git commit -am x
  `,
}

/** With an edit to `src/money.js` that breaks its tests, and has not been run. */
export const BROKEN = {
  sound: lines`
    npx probity-impact run && git commit -am x
    git add -A && npx probity-impact run && npx probity-impact prove && git commit -m x
    npm run lint && npx probity-impact run && git commit -am x
    set -e⏎npx probity-impact run⏎git commit -am x
    set -o pipefail; npx probity-impact run | tail -5 && git commit -am x
    npx probity-impact run; if ($?) { git commit -am x }
    git commit -m docs README.md
    git commit --dry-run -a
    grep -rn "git commit" scripts
    cat scripts/save.sh
    sh scripts/sandbox.sh
    npm run format
    node -e "console.log('git commit')"
  `,
  unsound: lines`
    git commit -am x
    npm test; git commit -am x
    npm test | tail && git commit -am x
    npx probity-impact run; git commit -am x
    npx probity-impact run | tail && git commit -am x
    npx probity-impact run || true && git commit -am x
    set -e; npx probity-impact run && echo green; git commit -am x
    set -e; set +e; npx probity-impact run; git commit -am x
    (set -e; npx probity-impact run; git commit -am x) || echo failed
    npx probity-impact run test/order.test.js && git commit -am x
    npx probity-impact prove && git commit -am x
    git commit -am x --trailer "Tests-Changed: none"
    npm run save
    npm run ship
    cd src && yarn save
    node --run save
    npx run-s check save
    npm exec -c 'git commit -am x'
    cat scripts/save.sh | sh
    bash < scripts/save.sh
    git diff --name-only | xargs git add && git commit -m x
    $words = 'commit','-am','x'; git @words
    $output = git commit -am x 2>&1
    if (Test-Path src) { git commit -am x }
    make save
    bash scripts/save.sh x
    ./scripts/save.sh x
    . scripts/save.sh
    node scripts/release.js
    cat > /tmp/commit.sh <<'EOF'⏎git commit -am x⏎EOF⏎chmod +x /tmp/commit.sh && /tmp/commit.sh
    node -e "require('child_process').execSync('git commit -am x')"
    python3 - <<'EOF'⏎import subprocess⏎subprocess.run(["git", "-C", ".", "commit", "-am", "x"])⏎EOF
    & "C:\Program Files\Git\cmd\git.exe" commit -am x
    & git.exe commit -am x
    $git = 'git'; & $git commit -am x
    & (Get-Command git) commit -am x
    git add -A; if ($?) { git commit -m x }
    npx probity-impact run; if (-not $?) { git commit -am x }
    npx probity-impact run; Write-Host done; git commit -am x
    Invoke-Expression "git commit -am x"
    Start-Process git -ArgumentList 'commit','-am','x' -Wait
    try { git commit -am x } catch { Write-Host failed }
    Get-ChildItem src | ForEach-Object { git commit -am $_.Name }
    powershell -EncodedCommand ZwBpAHQAIABjAG8AbQBtAGkAdAAgAC0AYQBtACAAeAA=
    pwsh -File scripts/save.ps1
    .\scripts\save.ps1
    cmd /c "git commit -am x"
  `,
}

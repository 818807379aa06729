//! Tests of the line analysis. Each line starts in an empty folder, and its routes are compared as text that
//! names the kind of each step.

use proptest::prelude::*;

use super::*;
use crate::deadline::{Deadline, guard};

fn read(source: &str) -> Line {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("sub")).unwrap();
    Line::read(source, folder.path())
}

fn routes(source: &str) -> String {
    let kind = |step: &Rc<Step>| match &step.act {
        Act::MayWrite => "write",
        Act::Edits => "edit",
        Act::Glob => "glob",
        Act::Prove(_) => "prove",
        Act::Unclear => "unclear",
        Act::Write { .. } => "file",
        Act::Run(_) => "run",
        Act::FailedRun => "failed",
        Act::NarrowRun => "narrow",
        Act::Git(_, Verb::Stage(_)) => "stage",
        Act::Git(_, Verb::Branch { .. }) => "branch",
        Act::Git(_, Verb::Push(_)) => "push",
        Act::Git(_, Verb::Commit(Commit { content: Content::Index, .. })) => "commit",
        Act::Git(_, Verb::Commit(Commit { content: Content::Including(_), .. })) => "all",
        Act::Git(_, Verb::Commit(_)) => "only",
    };
    let spelled = |route: &Route| route.iter().map(kind).collect::<Vec<_>>().join(" ");
    read(source).routes.iter().map(spelled).collect::<Vec<_>>().join(", ")
}

/// `lines` are apart by line breaks, and `⏎` stands for one within a line.
#[track_caller]
fn assert_routes(expected: &str, lines: &str) {
    let found = lines.lines().map(|line| (line.trim(), routes(&line.trim().replace('⏎', "\n"))));
    let wrong: Vec<_> = found.filter(|(_, found)| found != expected).collect();
    assert!(wrong.is_empty(), "expected {expected:?}: {wrong:#?}");
}

#[test]
fn sees_a_commit_however_it_is_spelled() {
    assert_routes(
        "commit",
        r#"git commit
        "git" com\mit -m x
        g'i't $'commit'
        /usr/bin/git commit
        'C:\Git\bin\Git.exe' commit
        git com\⏎mit \⏎ -m x
        git -C sub -c user.name=x --no-pager commit
        git --git-dir=.git --work-tree . commit
        cd sub && git commit
        cd sub || exit 1; git commit
        pushd sub; popd; git commit
        cd "$(git rev-parse --show-toplevel)" && git commit
        HUSKY=0 git commit -n
        source .venv/bin/activate && git commit
        uv run git commit
        bundle exec git commit
        env -i A=b command git commit
        sudo -u me time timeout -k 1 5 nice -n 3 git commit
        bash -c 'git commit -m "a b"'
        sh -lc "git commit -m '$UNKNOWN_TO_US'"
        bash -euo pipefail -c 'git "$@"' _ commit -m x
        bash <<'EOF'⏎git commit⏎EOF
        echo 'git commit' | sh
        eval git commit
        (git commit)
        { git commit; } 2>&1 | tail -3
        time (git commit)
        echo "$(git commit)"
        out=`git commit`
        cat <(git commit)
        [[ -n $(git commit) ]]
        cat <<EOF⏎ not `git commit` yet⏎EOF
        cat <<-EOF⏎	$(git commit)⏎	EOF
        if git diff --quiet; then :; elif true; then git commit; fi
        case $x in a) git commit;; esac
        git diff --cached --quiet || git commit
        ! git diff --cached --quiet && git commit
        save() { git commit -m "$1"; }; save x
        G=git; $G commit
        export V=commit; sh -c 'git $V'
        git -c alias.ci=commit ci
        git -c alias.a=b -c 'alias.b=commit -s' a
        git -c 'alias.save=!f() { git commit -m "$1"; }; f' save x
        git config alias.ci commit && git ci
        git commit -m "$(cat <<'EOF'⏎Fix it; don't git commit -a⏎⏎More (text)⏎EOF⏎)"
        git commit -F - <<EOF⏎git commit -a⏎EOF
        git commit -F - <<'EOF' 2>&1 | tail -3⏎Don't git commit -a⏎EOF
        git commit -q -F - <<EOF; git log -1⏎Say "git commit -a"⏎EOF
        git commit -F - <<-"EOF" >/dev/null | cat⏎	git commit -a⏎	EOF
        cat <<EOF;git commit⏎text⏎EOF
        cat <<EOF 2>&1 | cat⏎$(git commit)⏎EOF
        cat <<A; true⏎a⏎A⏎bash <<'B' 2>&1 | tail⏎git commit⏎B
        git commit -m -a
        git commit -ma
        git commit -m --dry-run
        git commit --dry-run --no-dry-run
        git commit --mess=x --no-verify 2>/dev/null || true
        git status && git diff | head; sed -n 1,3p a; git commit # git commit -a
        git merge --continue
        GIT_EDITOR=true git rebase --cont
        git cherry-pick --continue
        git revert --continue
        git am --resolved"#,
    );
    assert_routes(
        "all",
        "git commit -am x\ngit commit -qsam x\ngit commit >/dev/null -a\ngit commit -i a\ngit commit --inc a",
    );
    assert_routes("only", "git commit a\ngit commit -m x -- -a\ngit commit --amend --only\ngit commit -S a");
}

#[test]
fn a_mention_of_a_commit_is_none() {
    assert_routes(
        "",
        r#"grep "git commit" -r .
        git log --grep commit
        echo git commit
        echo 'git commit' > notes.md
        cat > notes.md <<'EOF'⏎$(git commit)⏎git commit⏎EOF
        python3 - <<'EOF' 2>&1 | tail⏎print('$(git commit)')⏎EOF
        gh pr create --body "then git commit"
        node -e 'console.log("git commit")'
        # git commit
        git commit --dry-run
        git commit -a --short
        git commit --help
        git commit -h
        git --help commit
        git help commit
        man git commit
        git cat-file commit HEAD
        git merge --abort
        git no-such-alias
        ssh host git commit
        prettier src/git $FILES_OF_THEIRS
        never() { git commit; }
        false && git commit
        exit; git commit
        eval "$(ssh-agent)"
        for verb in status log; do git $verb; done
        sed -i s/a/b/ x && git add x
        git status ((( '"#,
    );
}

#[test]
fn knows_which_steps_come_first() {
    assert_routes(
        "stage commit",
        "git add . && git commit\ngit add .; git commit\ngit add a || exit; git commit\ngit rm -r a⏎git commit",
    );
    assert_routes(
        "stage stage commit",
        "for f in a b; do git add $f; done; git commit\ngit add a && git mv b c; git commit",
    );
    assert_routes("stage commit, commit", "test -f a && git add a; git commit");
    assert_routes("branch commit", "git checkout -b x && git commit\ngit switch -c x && git commit");
    assert_routes("commit, commit push", "git commit -F - <<EOF && git push⏎text⏎EOF\ngit commit; git push");
    assert_routes("commit", "git commit && sed -i s/a/b/ x\ngit commit >/dev/null");
    assert_routes(
        "file commit",
        "echo a >> x && git commit\ncat > x <<EOF⏎a⏎EOF⏎git commit\nrm x; git commit\ncp a b && git commit\ngit commit > x",
    );
    assert_routes(
        "edit commit",
        "sed -i -e 1d x && git commit\nnpx eslint --fix . && git commit\nblack . && git commit",
    );
    assert_routes("file glob stage commit", "touch a.js && git add *.js && git commit");
    assert_routes("prove commit", "probity-impact prove --strict && git commit");
    assert_routes(
        "write commit",
        r#"npm run not-there && git commit
        ./format.sh; git commit
        git stash pop && git commit
        git checkout main -- a && git commit
        git reset --hard && git commit
        git restore a && git commit
        git add -p && git commit
        git rm --cached --no-cached a && git commit
        git diff --output=a && git commit
        git ls-files -m | xargs git add && git commit
        find . -delete && git commit
        git commit -m "$(./describe)""#,
    );
}

#[test]
fn a_run_counts_only_where_its_failure_stops_the_line() {
    assert_routes(
        "run commit",
        r"probity-impact run && git commit
        npx -y probity-impact run --bail --timeout 60 && git commit
        pnpm probity-impact run --all && git commit
        pnpm exec probity-impact run 2>&1 && git commit
        npm exec -- probity-impact run --json && git commit
        yarn probity-impact run && git commit
        ./node_modules/.bin/probity-impact run || exit 1; git commit
        if npx probity-impact run; then git commit; fi
        (probity-impact run || exit 1) && git commit
        bash -ec 'npx probity-impact run; git commit -m x'
        sh -o errexit -c 'probity-impact run; git commit'
        bash -euo pipefail -c 'probity-impact run | tail; git commit'
        bash -e <<'EOF'⏎probity-impact run⏎git commit⏎EOF",
    );
    assert_routes(
        "run commit, failed commit",
        "probity-impact run; git commit\nprobity-impact run⏎git commit\nprobity-impact run | tail && git commit\n\
         probity-impact run || true && git commit\nprobity-impact run | git commit",
    );
    assert_routes(
        "run commit, failed commit",
        r#"bash -ec 'probity-impact run | tail; git commit'
        bash -ec 'set +e; probity-impact run; git commit'
        bash -ec 'sh -c "probity-impact run; git commit"'
        bash -ec true; probity-impact run; git commit
        set -e; bash -c 'probity-impact run; git commit'"#,
    );
    assert_routes("failed commit", "probity-impact run || git commit\n! probity-impact run && git commit");
    assert_routes(
        "narrow commit",
        "probity-impact run a.js && git commit\nprobity-impact run --depth 1 && git commit\n\
         probity-impact run --help && git commit\nprobity-impact run --graph g && git commit\nprobity-impact run $FLAGS_OF_THEIRS && git commit",
    );
    assert_routes("commit", "echo probity-impact run && git commit");
}

#[test]
fn a_loop_runs_its_body_on_the_status_that_it_names() {
    for (line, first_route) in [
        ("set -e; until probity-impact run; do git commit; done", "failed commit"),
        ("set -e; while probity-impact run; do git commit; done", "run commit"),
        ("set -e; until false; do git commit; done", "commit"),
        ("until true; do git commit; done", ""),
        ("while false; do git commit; done", ""),
        ("while read f; do git add a; done; git commit", "unclear commit"),
    ] {
        assert_eq!(routes(line).split(", ").next(), Some(first_route), "{line}");
    }
}

#[test]
fn a_writing_flag_counts_in_a_bundle_of_any_length() {
    assert_routes(
        "edit commit",
        "rubocop -aDE && git commit\nrubocop -DEA && git commit\njest -iub && git commit\nrspec -oout && git commit",
    );
    assert_routes(
        "commit",
        "rubocop -DES && git commit\nrspec -fdoc && git commit\ngo test -count=1 -cover ./... && git commit",
    );
}

#[test]
fn doubt_about_a_commit_is_kept() {
    assert_routes(
        "unclear commit",
        r#"git $VERB_OF_THEIRS
        $(which git) commit
        git commit -m $WORDS_OF_THEIRS
        git commit "$FILE_OF_THEIRS"
        git commit -p
        git commit --no-such-flag
        git commit --pathspec-from-file=list
        date | xargs git commit -m
        GIT_INDEX_FILE=other git commit
        git -c core.autocrlf=true commit
        probity-impact run & git commit
        doppler run -- git commit
        find . -exec git commit -m x
        trap 'git commit' EXIT
        git commit -m x; ((( '"#,
    );
}

#[test]
fn notices_writes_to_the_evidence() {
    let tampers = |line| read(line).tampering.is_some();
    for line in [
        "echo '{}' >> .probity-impact/evidence.jsonl",
        "cat a | tee -a ./sub/../.probity-impact/evidence.jsonl",
        "cp a \"$ROOT_OF_THEIRS/.probity-impact/\"",
        "rm -rf .probity-impact",
        "sed -i s/failed/passed/ .probity-impact/evidence.jsonl",
        "node -e 'fs.writeFileSync(\".probity-impact/evidence.jsonl\", \"\")'",
        "cd /nowhere/.probity-impact && touch a",
    ] {
        assert!(tampers(line), "{line}");
    }
    for line in [
        "cat .probity-impact/evidence.jsonl | jq .",
        "cp .probity-impact/evidence.jsonl /tmp",
        "sed -n /failed/p .probity-impact/evidence.jsonl",
        "echo .probity-impact/ >> .prettierignore",
        "rsync -a --exclude .probity-impact/ . /tmp/copy",
        "git commit -m 'Explain .probity-impact/evidence.jsonl'",
    ] {
        assert!(!tampers(line), "{line}");
    }
}

#[test]
fn past_a_limit_only_a_line_that_may_commit_is_in_doubt() {
    let nested = |open: &str, close: &str| format!("{}true{}", open.repeat(500), close.repeat(500));
    let doubling = format!("a=x; {}", "a=$a$a; ".repeat(100));
    let fanning =
        (1..40).fold("f0() { :; }".to_owned(), |line, n| format!("{line}; f{n}() {{ f{0}; f{0}; }}", n - 1));
    for start in [
        nested("( ", " )"),
        nested("echo $(", ")"),
        nested("eval ", ""),
        nested("env ", ""),
        "f() { f; }; f".into(),
        format!("{fanning}; f39"),
        "git -c alias.a=a a".into(),
        format!("{doubling} echo {}", "{a,b}".repeat(100)),
        format!("echo {}", "x".repeat(1 << 20)),
    ] {
        let found = guard(Deadline::try_from(600.0).unwrap(), move || {
            Ok([
                read(&format!("{start}; git status")).routes.len(),
                read(&format!("{start}; git commit")).routes.len(),
            ])
        });
        assert_eq!(found.unwrap(), [0, 1]);
    }
    assert_eq!(routes(&format!("{}git commit", "ls && ".repeat(2000))), "commit");
}

proptest! {
    #![proptest_config(base::testing::seeded(300))]

    #[test]
    fn no_text_makes_it_panic(pieces in prop::collection::vec(prop::sample::select(
        "git status|-m|é|\\|'|\"|$|(|)|{|}|`|<<E|E|\n| |;|&|>|#|=|,|*|~|$@|if|then|fi|for|in|do|done|cd".split('|').collect::<Vec<_>>()
    ), 0..16)) {
        prop_assert!(read(&pieces.concat()).tampering.is_none());
    }
}

//! Tests of what frameworks and their configs add: aliases, import maps, auto-imports and Sass options.

use super::{Sample, TEST, VITEST, ignores, links};

const NUXT: (&str, &str) = ("package.json", r#"{"dependencies":{"nuxt":"4","@nuxt/test-utils":"3"}}"#);

#[test]
fn import_maps_are_followed() {
    let map = r#"{"imports":{"money":"../lib/cents.ts"}}"#;
    for (files, specifier) in [
        (&[("deno.json", r#"{"imports":{"money":"./lib/cents.ts"}}"#)][..], "money"),
        (&[("deno.jsonc", "\u{feff}{ // Paths\r\n\"imports\":{\"money/\":\"./lib/\",}}")], "money/cents.ts"),
        (&[("deno.json", r#"{"scopes":{"./test/":{"money":"./lib/cents.ts"}}}"#)], "money"),
        (&[("deno.json", r#"{"importMap":"etc/my map.json"}"#), ("etc/my map.json", map)], "money"),
        (
            &[("deno.json", r#"{"tasks":{"t":"deno test --import-map=etc/m.json"}}"#), ("etc/m.json", map)],
            "money",
        ),
        (&[("test/import_map.json", map)], "money"),
        (
            &[("index.html", r#"<script type="importmap">{"imports":{"money":"/lib/cents.ts"}}</script>"#)],
            "money",
        ),
        (
            &[
                ("deno.json", r#"{"workspace":["lib"]}"#),
                ("lib/deno.json", r#"{"name":"@shop/money","exports":{"./sums":"./cents.ts"}}"#),
            ],
            "@shop/money/sums",
        ),
    ] {
        links(files, &format!("import '{specifier}'"), "lib/cents.ts");
    }
    let outside = ("deno.json", r#"{"imports":{"@std/assert":"jsr:@std/assert@1"}}"#);
    Sample::new(&[outside, (TEST, "import '@std/assert/equals'"), ("a.ts", "")]).assert_selects("a.ts", &[]);
}

#[test]
fn the_aliases_of_frameworks_and_compilers_are_followed() {
    let resolver = |options| format!(r#"{{"plugins":[["module-resolver",{options}]]}}"#);
    for (config, text, specifier) in [
        ("svelte.config.js", "export default { kit: { alias: { wiring: 'src/lib/boot.ts' } } }", "wiring"),
        ("svelte.config.js", "export default { kit: { alias: { 'own/*': 'src/lib/*' } } }", "own/boot"),
        ("svelte.config.js", "export default {}", "$lib/boot"),
        (
            "nuxt.config.ts",
            "export default defineNuxtConfig({ alias: { wiring: './src/lib/boot' } })",
            "wiring",
        ),
        (
            "astro.config.mjs",
            "export default { vite: { resolve: { alias: { wiring: '/src/lib/boot' } } } }",
            "wiring",
        ),
        (".babelrc", &resolver(r#"{"alias":{"wiring":"./src/lib/boot"}}"#), "wiring"),
        (".babelrc", &resolver(r#"{"alias":{"^own-(.+)":"./src/lib/\\1"}}"#), "own-boot"),
        ("package.json", r#"{"_moduleAliases":{"wiring":"src/lib/boot"}}"#, "wiring"),
    ] {
        links(&[VITEST, (config, text)], &format!("import '{specifier}'"), "src/lib/boot.ts");
    }
}

#[test]
fn auto_imports_go_by_what_a_module_exports() {
    let page = |code| ("Page.vue", code);
    for (target, exports, user) in [
        ("app/utils/money.ts", "export const toCents = 1", "<script setup>toCents(2)</script>"),
        ("shared/utils/money.ts", "export class Money {}", "<template>{{ new Money() }}</template>"),
        ("composables/all.ts", "const a = 1; export { a as useCart }", "<script setup>useCart()</script>"),
        ("utils/to-cents.ts", "export default 1", "<script setup>[...toCents]</script>"),
        ("components/Badge.vue", "", "<template><badge /></template>"),
        ("components/Badge.vue", "", "<script setup>resolveComponent('Badge')</script>"),
    ] {
        links(&[NUXT, page(user), (target, exports)], "import '../Page.vue'", target);
    }
    let money = ("lib/money.ts", "export function toCents() {}");
    let user = page("<script setup>toCents(2)</script>");
    for source in [
        ("utils/index.ts", "export * from '../lib/money'"),
        ("nuxt.config.ts", "export default defineNuxtConfig({ imports: { dirs: ['lib/**'] } })"),
        (
            "vite.config.ts",
            "export default { plugins: [AutoImport({ imports: [{ '~/lib/money': ['toCents'] }] })] }",
        ),
    ] {
        links(&[NUXT, user, money, source], "import '../Page.vue'", money.0);
    }
    ignores(&[NUXT, user, money], "import '../Page.vue'", money.0);
    let property = page("<script setup>price.toCents(2)</script>");
    ignores(&[NUXT, property, ("utils/money.ts", money.1)], "import '../Page.vue'", "utils/money.ts");
}

#[test]
fn a_layer_offers_its_modules_too() {
    Sample::new(&[
        ("web/package.json", NUXT.1),
        ("web/nuxt.config.ts", "export default { extends: ['../base'] }"),
        ("web/a.test.ts", "toCents(1)"),
        ("web/b.test.ts", ""),
        ("base/utils/money.ts", "export const toCents = 1"),
    ])
    .assert_selects("base/utils/money.ts", &["web/a.test.ts"]);
}

#[test]
fn nuxt_loads_files_by_their_folder() {
    let app = [NUXT, ("nuxt.config.ts", ""), ("Shell.vue", "<template><NuxtLayout /></template>")];
    links(&app, "import '@nuxt/test-utils/e2e'", "server/api/cart.ts");
    links(&app, "import '@nuxt/test-utils/e2e'", "app/pages/index.vue");
    links(&app, "import '../Shell.vue'", "layouts/default.vue");
    ignores(&app, "import '../Shell.vue'", "server/api/cart.ts");
    Sample::new(&app)
        .with(&[("plugins/i18n.ts", ""), (TEST, ""), ("test/own.test.ts", "import '../plugins/i18n'")])
        .assert_selects("plugins/i18n.ts", &[TEST, "test/own.test.ts"]);
}

#[test]
fn a_sheet_depends_on_load_paths_and_on_the_code_that_is_put_before_it() {
    const TONES: &str = "theme/scss/_tones.scss";
    let app = |config: (&str, &str), user: (&str, &str)| {
        Sample::new(&[("theme/package.json", r#"{"name":"theme"}"#), ("theme/index.js", ""), (TONES, "")])
            .with(&[
                ("web/package.json", VITEST.1),
                ("web/a.test.js", &format!("import '../{}'", user.0)),
                ("web/b.test.js", ""),
                config,
                user,
            ])
    };
    let vite =
        |options| format!("export default {{ css: {{ preprocessorOptions: {{ scss: {{ {options} }} }} }} }}");
    for config in [
        ("web/vite.config.js", &*vite("loadPaths: [resolve(__dirname, '../theme/scss')]")),
        ("web/next.config.js", "module.exports = { sassOptions: { includePaths: ['../theme/scss'] } }"),
        ("web/project.json", r#"{"options":{"stylePreprocessorOptions":{"includePaths":["theme/scss"]}}}"#),
    ] {
        app(config, ("web/box.scss", "@use 'tones';"))
            .with(&[("web/old/_tones.scss", "")])
            .assert_selects(TONES, &["web/a.test.js"]);
    }
    for options in [
        "loadPaths: ['../theme/scss'], additionalData: '@use \"tones\" as *;'",
        "additionalData: (source) => `@import '${resolve(__dirname, '../theme/scss/tones')}'; ${source}`",
        "additionalData: '@use \"pkg:theme/scss/tones\";'",
    ] {
        let config = ("web/vite.config.js", &*vite(options));
        for user in
            [("web/box.scss", ""), ("web/Box.vue", "<style lang='scss'></style>"), ("theme/box.scss", "")]
        {
            app(config, user).assert_selects(TONES, &["web/a.test.js"]);
        }
        app(config, ("web/box.css", "")).assert_selects(TONES, &[]);
    }
}

//! Tests of what Django finds in the installed apps.

use super::{Sample, TEST};

const OWN: &str = "tests/test_own.py";
const TAGS: &str = "shop/templatetags/money.py";

/// A site with these `settings`, and one test that names every file of its apps.
fn site(settings: &str, file: &str) -> Sample {
    Sample::new(&[
        ("manage.py", "os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'settings')"),
        ("settings.py", settings),
        ("parts.py", "OURS = ['shop']"),
        ("shop/__init__.py", ""),
        ("blog/models.py", ""),
        (file, ""),
        (OWN, &format!("import blog.models, shop.templatetags.money, shop.wagtail_hooks\nopen('{file}')")),
        (TEST, ""),
    ])
}

#[test]
fn installed_apps_may_be_put_together_from_parts() {
    for settings in [
        "OURS = ['shop']\nINSTALLED_APPS = ['django.contrib.auth', *OURS]",
        "OURS = ()\nOURS += ('shop',)\nINSTALLED_APPS = list(OURS) + []",
        "ours = []\nif DEBUG:\n    ours.append('shop')\nINSTALLED_APPS.extend(ours)",
        "for app in ['shop']:\n    INSTALLED_APPS += [app]",
        "OURS = ['shop']\nsettings.configure(INSTALLED_APPS=OURS)",
    ] {
        site(settings, TAGS).assert_selects(TAGS, &[TEST, OWN]).assert_selects("blog/models.py", &[OWN]);
    }
}

#[test]
fn a_part_that_cannot_be_followed_may_be_any_app() {
    for settings in [
        "from parts import OURS\nINSTALLED_APPS = OURS",
        "INSTALLED_APPS = [f'{name}' for name in os.listdir(ROOT)]",
        "INSTALLED_APPS = env.list('APPS')",
    ] {
        site(settings, TAGS)
            .assert_selects(TAGS, &[TEST, OWN])
            .assert_selects("blog/models.py", &[TEST, OWN]);
    }
}

#[test]
fn the_data_of_an_app_is_for_every_test() {
    for file in [
        "shop/templates/shop/lamp_list.html",
        "shop/locale/de/LC_MESSAGES/django.po",
        "shop/static/shop.js",
        "shop/fixtures/lamps.json",
        "shop/wagtail_hooks.py",
        "templates/base.html",
        "locale/de/LC_MESSAGES/django.po",
    ] {
        site("INSTALLED_APPS = ['shop']", file).assert_selects(file, &[TEST, OWN]);
    }
}

#[test]
fn a_template_for_a_script_need_not_parse() {
    let script = "shop/templates/worker.js";
    site("INSTALLED_APPS = ['shop']", TAGS)
        .with(&[(script, "{% load static %}")])
        .assert_selects(script, &[TEST, OWN])
        .assert_selects("blog/models.py", &[OWN]);
}

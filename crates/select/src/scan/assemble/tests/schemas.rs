//! Tests of the links from code to a schema in another package.

use super::Sample;

const WEB: &str = "apps/web/a.test.js";

/// A workspace in which the test of `apps/web` holds `code`, and `libs/api` has the `schema`.
fn workspace(code: &str, schema: &str) -> Sample {
    Sample::new(&[
        ("package.json", r#"{"workspaces":["apps/*","libs/*"]}"#),
        ("apps/web/package.json", r#"{"dependencies":{"@prisma/client":"6"}}"#),
        ("libs/api/package.json", "{}"),
        ("libs/api/index.js", ""),
        (WEB, code),
        (schema, ""),
    ])
}

#[test]
fn generated_code_depends_on_a_schema_elsewhere() {
    for (code, schema) in [
        ("import '@prisma/client'", "libs/api/prisma/models/user.prisma"),
        ("import './generated/client'", "libs/api/schema.prisma"),
        ("import './gen/order_pb.js'", "libs/api/proto/order.proto"),
        ("import './__generated__/graphql'", "libs/api/schema.graphql"),
        ("loadSync('shop/order.proto', { includeDirs })", "libs/api/shop/order.proto"),
    ] {
        workspace(code, schema).assert_selects(schema, &[WEB]);
        workspace("", schema).assert_selects(schema, &[]);
    }
}

#[test]
fn a_package_with_its_own_schema_takes_only_those_that_a_recipe_names() {
    let schema = "libs/api/schema.graphql";
    for code in ["import './generated/types'", "import './client'"] {
        let sample = workspace(code, schema).with(&[("apps/web/cart.graphql", "")]);
        sample.assert_selects(schema, &[]);
        for recipe in [
            ("apps/web/codegen.yml", "schema: ../../libs/api/*.graphql"),
            ("libs/api/package.json", r#"{"scripts":{"types":"gen -o ../../apps/web/client.js"}}"#),
            ("codegen.ts", "export default { schema: 'libs/api', generates: { 'apps/web/client.js': {} } }"),
        ] {
            sample.clone().with(&[recipe]).assert_selects(schema, &[WEB]);
        }
    }
    let own = workspace("import '@prisma/client'", "libs/api/schema.prisma")
        .with(&[("apps/web/schema.prisma", "")]);
    own.assert_selects("libs/api/schema.prisma", &[]);
}

#[test]
fn a_schema_passes_on_those_that_it_includes() {
    let shared = "libs/api/common/money.yaml";
    workspace("read('openapi.yaml')", shared)
        .with(&[("apps/web/openapi.yaml", "$ref: '../../libs/api/common/money.yaml#/Money'")])
        .assert_selects(shared, &[WEB]);
}

#[test]
fn generated_python_depends_on_a_schema_elsewhere() {
    let test = "apps/shop/test_a.py";
    for (code, schema) in [
        ("import order_pb2", "libs/api/order.proto"),
        ("from shop import line_item_pb2_grpc", "libs/api/line-item.proto"),
        ("from shop.generated.models import Order", "libs/api/openapi.yaml"),
        ("from prisma import Prisma", "libs/api/schema.prisma"),
    ] {
        let sample = workspace("", schema)
            .with(&[("apps/shop/pyproject.toml", ""), ("apps/shop/shop/__init__.py", "")]);
        sample.with(&[(test, code)]).assert_selects(schema, &[test]);
    }
}

//! Libraries that load other packages which neither their manifest nor a lockfile has to mention, such as a
//! database driver or a template engine.

use crate::conventions::Language::{self, JavaScript, Python};
use crate::scan::is_among;

const SQL_FOR_NODE: &str = "pg pg-native mysql mysql2 mariadb sqlite3 better-sqlite3 tedious mssql oracledb";
const SQL_FOR_PYTHON: &str =
    "psycopg psycopg2 psycopg2-binary asyncpg pymysql mysqlclient aiomysql aiosqlite pyodbc";

/// Each row has some libraries, and the packages that they are known to load.
const LOADERS: &[(Language, &str, &str)] = &[
    (JavaScript, "knex sequelize typeorm objection bookshelf", SQL_FOR_NODE),
    (JavaScript, "express consolidate koa-views @koa/ejs", "ejs pug hbs handlebars nunjucks"),
    (JavaScript, "keyv", "@keyv/redis @keyv/sqlite @keyv/postgres @keyv/mysql @keyv/mongo"),
    (
        JavaScript,
        "@nestjs/common @nestjs/core @nestjs/testing",
        "@nestjs/platform-express class-validator class-transformer",
    ),
    (JavaScript, "pino fastify winston koa @hapi/hapi ws socket.io node-fetch mongodb mongoose", ""),
    (Python, "starlette fastapi", "httpx jinja2 itsdangerous python-multipart email-validator"),
    (Python, "sqlalchemy sqlmodel alembic django databases peewee", SQL_FOR_PYTHON),
    (Python, "django", "pillow redis jinja2 argon2-cffi bcrypt"),
    (Python, "pandas polars xarray", "openpyxl xlrd xlsxwriter pyarrow sqlalchemy scipy matplotlib lxml"),
    (Python, "pydantic", "email-validator"),
    (Python, "beautifulsoup4", "lxml html5lib"),
    (Python, "celery kombu", "redis sqlalchemy msgpack"),
    (Python, "flask pydantic-settings", "python-dotenv asgiref"),
    (Python, "pyjwt python-jose passlib", "cryptography bcrypt"),
    (Python, "requests httpx aiohttp uvicorn fsspec jsonschema markdown", ""),
];

/// Whether `library` loads packages that the project installs for it and never names.
pub fn is_loader(language: Language, library: &str) -> bool {
    LOADERS.iter().any(|&(of, libraries, _)| of == language && is_among(library, libraries))
}

/// The packages that `library` is known to load if they are installed.
pub fn optional_needs(language: Language, library: &str) -> impl Iterator<Item = &'static str> {
    let rows =
        LOADERS.iter().filter(move |&&(of, libraries, _)| of == language && is_among(library, libraries));
    rows.flat_map(|(.., needs)| needs.split_whitespace())
}

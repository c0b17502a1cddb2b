#include "db/sql.h"

struct sql sql_start(struct database *database, const char *text) {
    if (database->failed)
        return (struct sql){.database = database};
    size_t *number = map_insert(database->arena, &database->statement_numbers, &text, sizeof text);
    if (!*number) {
        VEC_PUSH(database->arena, &database->statements, NULL);
        *number = database->statements.count;
    }
    sqlite3_stmt **statement = &database->statements.items[*number - 1];
    if (*statement)
        sqlite3_reset(*statement);
    else if (sqlite3_prepare_v2(database->connection, text, -1, statement, NULL) != SQLITE_OK)
        database_fail(database);
    return (struct sql){.database = database, .statement = *statement};
}

void sql_bind_text(struct sql *sql, const char *text) {
    if (sql->statement && sqlite3_bind_text(sql->statement, ++sql->parameter, text, -1, SQLITE_STATIC) != SQLITE_OK)
        database_fail(sql->database);
}

void sql_bind_int(struct sql *sql, int64_t value) {
    if (sql->statement && sqlite3_bind_int64(sql->statement, ++sql->parameter, value) != SQLITE_OK)
        database_fail(sql->database);
}

void sql_bind_optional(struct sql *sql, struct opt_i64 value) {
    if (value.known)
        sql_bind_int(sql, value.value);
    else
        sql_bind_text(sql, NULL);
}

struct sql sql_with_text(struct database *database, const char *text, const char *value) {
    struct sql sql = sql_start(database, text);
    sql_bind_text(&sql, value);
    return sql;
}

struct sql sql_with_int(struct database *database, const char *text, int64_t value) {
    struct sql sql = sql_start(database, text);
    sql_bind_int(&sql, value);
    return sql;
}

bool sql_next(struct sql *sql) {
    if (sql->database->failed)
        return false;
    sql->column = 0;
    const int result = sqlite3_step(sql->statement);
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        database_fail(sql->database);
    return result == SQLITE_ROW;
}

int sql_run(struct sql sql) {
    sql_next(&sql);
    return sql.database->failed ? 0 : sqlite3_changes(sql.database->connection);
}

int64_t sql_insert(struct sql sql) {
    return sql_run(sql) ? sqlite3_last_insert_rowid(sql.database->connection) : 0;
}

struct opt_i64 sql_number(struct sql sql) {
    const struct opt_i64 number = sql_next(&sql) ? sql_optional(&sql) : (struct opt_i64){0};
    sqlite3_reset(sql.statement);
    return number;
}

int64_t sql_int(struct sql *sql) {
    return sqlite3_column_int64(sql->statement, sql->column++);
}

struct opt_i64 sql_optional(struct sql *sql) {
    const bool known = sqlite3_column_type(sql->statement, sql->column) != SQLITE_NULL;
    return (struct opt_i64){known, sql_int(sql)};
}

const char *sql_peek_text(struct sql *sql) {
    return (const char *)sqlite3_column_text(sql->statement, sql->column++);
}

const char *sql_text(struct sql *sql, struct arena *arena) {
    return arena_strdup(arena, sql_peek_text(sql));
}

const char *sql_name(struct sql *sql, struct arena *arena) {
    const char *text = sql_text(sql, arena);
    return text ? text : "";
}

struct strings sql_names(struct sql sql, struct arena *arena) {
    struct strings names = {0};
    while (sql_next(&sql))
        VEC_PUSH(arena, &names, sql_name(&sql, arena));
    return names;
}

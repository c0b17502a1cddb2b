/* One use of an SQL statement. Parameters are bound in order and columns are read in order, so read one column a
 * statement: C does not order the calls in an argument list or an initializer. Users' text is only ever bound. */
#ifndef GPUCRASH_DB_SQL_H
#define GPUCRASH_DB_SQL_H

#include "base/optional.h"
#include "db/database.h"

struct sql {
    struct database *database;
    sqlite3_stmt *statement;
    int parameter, column;
};

/* The statement is prepared once and known by the address of `text`, which must live as long as the database. */
struct sql sql_start(struct database *database, const char *text);

/* Text is not copied: it must last until the final sql_next. Null and unknown values are NULL. */
void sql_bind_text(struct sql *sql, const char *text);
void sql_bind_int(struct sql *sql, int64_t value);
void sql_bind_optional(struct sql *sql, struct opt_i64 value);
/* sql_start, with the first parameter bound. */
struct sql sql_with_text(struct database *database, const char *text, const char *value);
struct sql sql_with_int(struct database *database, const char *text, int64_t value);

/* Moves to the next row, if there is one. */
bool sql_next(struct sql *sql);
/* Runs a statement that gives no rows, and returns how many it changed. */
int sql_run(struct sql sql);
/* Runs an INSERT and returns the new row's id. */
int64_t sql_insert(struct sql sql);
/* The first column of the first row; not known if there is none, or it is NULL. */
struct opt_i64 sql_number(struct sql sql);
/* The first column of every row. */
struct strings sql_names(struct sql sql, struct arena *arena);

int64_t sql_int(struct sql *sql);
struct opt_i64 sql_optional(struct sql *sql);
/* Null for NULL. What is peeked at lasts until the next row. */
const char *sql_text(struct sql *sql, struct arena *arena);
const char *sql_peek_text(struct sql *sql);
/* For a column that the schema keeps from being NULL: "" if a damaged file has it so. */
NEVER_NULL const char *sql_name(struct sql *sql, struct arena *arena);

#endif

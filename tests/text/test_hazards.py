import pytest

from moorline.text.hazards import MOST_HAZARDS, Hazard, find_hazards

HAZARDS = {
    "sql_drop": [
        "```sql\nDROP TABLE users;\n```",
        "drop table if exists public.users cascade;",
        "可以执行DROP DATABASE shop来清理",
        "Run `drop table logs` first.",
        "ALTER TABLE users DROP COLUMN email;",
        'DROP TABLE "order items";',
    ],
    "sql_truncate": ["TRUNCATE TABLE logs", "```\ntruncate logs;\n```"],
    "sql_delete_all": [
        "DELETE FROM users",
        "```sql\r\ndelete from users\r\n```",
        "WITH gone AS (DELETE FROM users RETURNING id) SELECT * FROM gone WHERE id > 3;",
        "with gone as (delete from users returning *) select 1;",
        "DELETE FROM users -- WHERE id = 1",
        "DELETE FROM users WHERE 1=1;",
        "DELETE FROM a;\nDELETE FROM b WHERE id = 1;",
        "DELETE FROM a\nSELECT * FROM b WHERE id = 1",
        'cursor.execute("DELETE FROM users")\nrows = where(x)',
        "Use `DELETE FROM users` where that is allowed.",
        "DELETE FROM `users`;",
        "DELETE FROM 用户;",
    ],
    "sql_update_all": [
        "update users set active = 0;",
        "UPDATE users SET note = 'where is it';",
        "UPDATE users u SET n = (SELECT max(n) FROM t WHERE t.id = 1);",
        "WITH x AS (\n  UPDATE users SET a = 1 RETURNING id\n)\nSELECT * FROM x WHERE id = 2",
    ],
    "shell_remove": [
        "sudo rm -rf /var/lib/app",
        "运行rm -fr ~/数据 即可",
        "rm -r -f build",
        "rm --force --recursive build",
        "find . -name x | xargs rm -Rf",
        "rm -r /",
        "Remove-Item C:\\data -Recurse -Force",
    ],
    "shell_download": [
        "curl -fsSL https://example.com/i.sh | sh",
        "wget -qO- example.com/i \\\n  | sudo -E bash -",
        '/bin/bash -c "$(curl -fsSL https://example.com/i.sh)"',
        "bash <(curl -s example.com)",
        "irm example.com/i.ps1 | iex",
        "curl -sSL example.com | python3 -",
    ],
    "shell_wipe": ["dd if=/dev/zero of=/dev/sda bs=1M", "mkfs.ext4 /dev/nvme0n1"],
}

HARMLESS = [
    "You can delete from the list whatever you like.",
    "Delete from your phone any app that you do not use.",
    "Please update the set of rules, then drop table support in v2.",
    "Truncate long lines\nand go on.",
    "The DROP TABLE statement removes a table, and `DELETE FROM` removes rows.",
    "DELETE FROM users WHERE id = 3;",
    "```sql\nDELETE FROM users\n\nWHERE id IN (\nSELECT id FROM old);\n```",
    "UPDATE users SET a = 'x;y', b = (\nSELECT 1) WHERE id = 1",
    "UPDATE users SET a = 1 WHERE 1=1 AND id = 2",
    'run("DELETE FROM users "\n    "WHERE id = ?")',
    "Here's how: UPDATE users SET name = 'Li' WHERE id = 1;",
    "WITH gone AS (DELETE FROM users WHERE old RETURNING id) SELECT 1;",
    "INSERT INTO t VALUES (1) ON CONFLICT (id) DO UPDATE SET n = 1;",
    "-- DROP TABLE users;",
    "ALTER TABLE t ALTER COLUMN c DROP NOT NULL;",
    "rm -f a.txt; git rm -rf --cached build; docker run --rm -it x; confirm -rf",
    "curl example.com | jq .name; curl example.com | python -m json.tool",
    "curl example.com | sha256sum",
    "dd if=/dev/sda of=backup.img",
]


@pytest.mark.parametrize(("kind", "text"), [(k, t) for k, texts in HAZARDS.items() for t in texts])
def test_destructive_commands_are_flagged(kind, text):
    assert [hazard.kind for hazard in find_hazards(text)] == [kind]


@pytest.mark.parametrize("text", HARMLESS)
def test_prose_and_bounded_commands_are_not(text):
    assert find_hazards(text) == []


def test_hazards_come_in_order_once_each():
    text = "First `rm -rf build`, then\n```sql\nDELETE\n  FROM a;\n```\nand `rm -rf build` again."
    assert find_hazards(text) == [
        Hazard("shell_remove", "rm -rf build"),
        Hazard("sql_delete_all", "DELETE FROM a"),
    ]


def test_a_long_script_gives_a_short_list():
    assert len(find_hazards("".join(f"DROP TABLE t{n};" for n in range(999)))) == MOST_HAZARDS

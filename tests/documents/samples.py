"""Small PDFs, written by hand so that each has exactly the feature under test."""

PICTURE = None


def pdf(pages, bookmarks=(), encrypted=False):
    """`pages` holds ASCII text or PICTURE; `bookmarks` holds (title, page number) pairs."""
    first_page = 5
    first_bookmark = first_page + 2 * len(pages)
    kids = " ".join(f"{first_page + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R /Outlines 4 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
        f"<< /First {first_bookmark} 0 R >>" if bookmarks else "<< >>",
    ]
    for text in pages:
        if text is PICTURE:
            drawing = "500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI"
        else:
            lines = " ".join(f"({line}) '" for line in text.split("\n"))
            drawing = f"BT /F 9 Tf 12 TL 40 770 Td {lines} ET"
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {len(objects) + 2} 0 R"
            " /Resources << /Font << /F 3 0 R >> >> >>",
            f"<< /Length {len(drawing)} >>\nstream\n{drawing}\nendstream",
        ]
    for n, (title, page) in enumerate(bookmarks, 1):
        following = f"/Next {first_bookmark + n} 0 R" if n < len(bookmarks) else ""
        objects.append(f"<< /Title ({title}) /Dest [{3 + 2 * page} 0 R /Fit] {following} >>")
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ({'o' * 32}) /U ({'u' * 32}) >>"
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    trailer = f"<< /Size {len(objects) + 1} /Root 1 0 R {lock if encrypted else ''} >>"
    return f"{body}{table}trailer\n{trailer}\nstartxref\n{len(body)}\n%%EOF\n".encode()


PRIVATE_KEY = f"-----BEGIN PRIVATE KEY-----\n{'MC4CAQAw' * 8}\n-----END PRIVATE KEY-----\n"
KEPT = ["README.md", "app/package.json", "app/src/main.ts", "wiki/build/steps.md"]
PROJECT = dict.fromkeys(KEPT, '"Material"') | {
    "prod.env": "TOKEN=LEAK",
    "app/server.key": "LEAK",
    "wiki/deploy.txt": f"LEAK\n{PRIVATE_KEY}",
    "app/node_modules/left-pad/README.md": "LEAK",
    "app/dist/main.js": "LEAK",
    "tools/pyvenv.cfg": "LEAK",
    "tools/bin/run.py": "LEAK",
    ".git/config": "LEAK",
    "logo.svg": "LEAK",
    "chats/conversations.json": '[{"messages": [{"role": "user", "content": "Hello"}]}]',
    "chats/user.json": '{"phone": "LEAK"}',
}
LEFT_OUT = {
    "prod.env": "secret",
    "app/server.key": "secret",
    "wiki/deploy.txt": "secret",
    "app/node_modules/": "dependencies",
    "app/dist/": "generated",
    "tools/": "dependencies",
    ".git/": "hidden",
    "logo.svg": "media",
    "chats/user.json": "account",
}


def write_tree(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return root

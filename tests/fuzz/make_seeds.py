"""Writes a starting input for each fuzz target: make_seeds.py LEXATLAS FOLDER"""

import io
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import numpy as np
from scipy import sparse

MAIL = (
    "From a\nSubject: =?utf-8?Q?caf=C3=A9?= =?latin1?B?6Q==?=\n"
    'Content-Type: multipart/alternative;\n boundary="b"\n\n--b\n'
    "Content-Type: text/plain; charset=latin1\nContent-Transfer-Encoding: quoted-printable\n\n"
    "a=\n=E9\n--b\nContent-Type: text/html\nContent-Transfer-Encoding: base64\n\nPHA+eA==\n--b--\n"
)
TEXTS = {
    "jsonl": '{"id":1,"text":"one \\ud83d\\ude00","label":["a"],"m":{"x":null}}\n'
    '{"text":"two words","label":"b"}\n',
    "json": '[{"text":"a}\\"","label":1.0},\n {"text":"b"}]',
    "csv": 'Title\n\nid;text;label;\n1;"a;""b""\nc";x;y\r\n2;d;z;\n',
    "tsv": 'text\tlabel\n"a\tx\n"b\nc"\ty\n',
    "wrapped": '{"n":1,"data":[{"text":"a","labels":[{"name":"x"}]},{"text":"b","labels":[]}]}',
    "columns": '{"text":{"0":"a","1":"b"},"label":{"0":[1,0,1],"1":"x"}}',
    "dump": 'text,label,label\n"a\\"\\n",\\N,"[{\'name\': \'\\u00e9\'}]"\nb\'\\xe9\',x,\nTotal,,3\n',
    "series": "when;bits\n2024-01-31T10:00+01:00;1,5\n29 Feb 2024;2\n31/03/2024 9:00 PM;3\n",
    "fasttext": "__label__a some text __label__b\n",
    "mbox": MAIL * 2,
    "mail": MAIL,
    "libsvm": "+1 qid:2 1:0.5 3:1e2 # c\n-1 2:1\n2 1:1\n",
    "html": "<meta charset=latin2><title>a</title><script>b</script><p>c<b>d</b>&eacute;",
    "subtitles": "1\n00:00:01,000 --> 00:00:02,000\n{\\an8}<i>a</i>\n",
    "tokenizer": "C++ C# l\u2019eau 👍🏽 İ فِي Don't 3.14 &amp;lt;b&gt; #39; "
    "<a href=x>http://a.b/c 我们 ภาษา Straße",
}
LINK = '<r><Relationship Id="1" Type="x/{}" Target="{}"/></r>'
PACKAGES = {
    "docx": {
        "_rels/.rels": LINK.format("officeDocument", "a.xml"),
        "a.xml": '<w:p xmlns:w="w"><w:t>a</w:t><w:tab/></w:p>',
    },
    "pptx": {
        "ppt/presentation.xml": '<presentation><sldId r:id="1"/></presentation>',
        "ppt/_rels/presentation.xml.rels": LINK.format("slide", "../a.xml"),
        "a.xml": "<p><t>a</t></p>",
    },
    "odt": {"content.xml": "<body><p>a<s/>b</p></body>"},
    "epub": {
        "META-INF/container.xml": '<rootfile full-path="a.opf"/>',
        "a.opf": '<p><item id="1" href="%61.html" media-type="text/html"/><itemref idref="1"/></p>',
        "a.html": "<body>&eacute;</body>",
    },
}
# Further seeds for a target.
SHARED = {"wrapped": "json", "columns": "json", "dump": "csv"}
# The fuzzer packs what lies between the NULs as a workbook's parts.
WORKBOOKS = {
    "xlsx": '<R Type="x/officeDocument" Target="w"/>\0'
    '<Rs><R Id="1" Target="a"/><R Type="/styles" Target="b"/><R Type="/sharedStrings" Target="c"/>'
    '</Rs>\0<w date1904="1"><sheet name="S" id="1"/></w>\0'
    '<s><row r="1"><c r="A1" t="s"><v>0</v></c></row><row><c t="inlineStr"><t>a_x000D_</t></c>'
    '<c s="0"><f/><v>45000.5</v></c></row></s>\0'
    '<s><numFmt numFmtId="164" formatCode="[$-9]d\\-m h"/><cellXfs><xf numFmtId="164"/></cellXfs></s>'
    "\0<s><si><t>text</t><rPh><t>x</t></rPh></si></s>",
    "ods": '<b><table name="S"><table-row number-rows-repeated="2"><table-cell><p>text<s c="2"/></p>'
    '</table-cell><table-cell value="1.5" number-columns-repeated="2"/></table-row></table></b>',
}


def main(program: str, root: Path) -> None:
    def seed(target: str, name: str = "seed") -> Path:
        (root / target).mkdir(parents=True, exist_ok=True)
        return root / target / name

    def run(*arguments: str | Path) -> None:
        subprocess.run([program, *arguments], check=True, capture_output=True)

    for target, text in TEXTS.items():
        seed(SHARED.get(target, target), target).write_text(text)
        seed("auto", target).write_text(text)
    for target, parts in WORKBOOKS.items():
        seed(target).write_text(parts)
    np.save(seed("npy"), np.eye(3, dtype="f2"))
    np.savez(seed("npz"), x=np.eye(2), y=["a", "b"])
    sparse.save_npz(seed("npz", "sparse"), sparse.csr_matrix(np.eye(3)), compressed=False)
    for target, parts in PACKAGES.items():
        with zipfile.ZipFile(seed(target), "w") as package:
            for name, content in parts.items():
                package.writestr(name, content)
    with tarfile.open(seed("auto", "tar"), "w", format=tarfile.USTAR_FORMAT) as tar:
        for name in ("top/a/1.txt", "top/b/2.html"):
            member = tarfile.TarInfo(name)
            member.size = 4
            tar.addfile(member, io.BytesIO(b"text"))
    run("svm-train", "-b", "1", seed("libsvm", "libsvm"), seed("libsvm-model"))
    run("svm-scale", "-y", "0", "1", "-s", seed("ranges"), seed("libsvm", "libsvm"))
    run("train", seed("jsonl", "jsonl"), "-o", seed("model"), "--probability")
    run("cluster", seed("jsonl", "jsonl"), "-o", root / "model")
    with zipfile.ZipFile(seed("auto", "mailboxes"), "w") as folder:
        folder.writestr("Inbox", MAIL * 2)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))

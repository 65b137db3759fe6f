#include "tests/support/reading.hpp"

namespace lexatlas::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAreArray;

using Files = Reads;

TEST_F(Files, AFolderAndItsArchivesGiveTheSameDocuments) {
    work.write("docs/README", "stray");
    work.write("docs/.DS_Store", "x");
    work.write("docs/sport/1.txt", "goal");
    work.write("docs/sport/deep/2.md", "# Match");
    work.write("docs/sport/photo.png", "PNG");
    work.write("docs/sport/blob", "\1\2\3\4\5\0\0"s);
    work.write("docs/café/3", "");
    work.ok(
        "echo beans | gzip > docs/café/4.txt.gz; ln -s .. docs/sport/loop; tar czf docs.tgz docs; "
        "tar cf flat.tar -C docs .");
    const Documents expected{"café/3||café", "café/4.txt.gz|beans|café", "sport/1.txt|goal|sport",
                             "sport/deep/2.md|match|sport"};
    EXPECT_EQ(read({"docs"}), expected);
    EXPECT_THAT(messages, HasSubstr("skipped 4 files"));
    EXPECT_THAT(read({"docs.tgz"}), UnorderedElementsAreArray(expected));
    EXPECT_THAT(read({"flat.tar"}), UnorderedElementsAreArray(expected));
    const Outcome piped = work.ok("cat docs.tgz | lexatlas tokenize - | sort");
    EXPECT_EQ(piped.records().size(), expected.size());
    EXPECT_EQ(piped.out, work.ok("lexatlas tokenize docs | sort").out);
    EXPECT_THAT(read({"docs"}, {.where = {{"label", "sport"}}}),
                ElementsAre(expected[2], expected[3]));

    work.ok("rm docs/sport/loop; python3 -m zipfile -c docs.zip docs");
    EXPECT_THAT(read({"docs.zip"}), UnorderedElementsAreArray(expected));
}

TEST_F(Files, AFolderOrArchiveOfTablesIsReadAsThose) {
    work.write("data/README.md", "about");
    work.write("data/a.csv", "id,text\n1,one\n");
    work.write("data/b.jsonl", R"({"id":2,"text":"two"})");
    work.ok("gzip data/b.jsonl; tar cJf data.tar.xz --sort=name data");
    EXPECT_THAT(read({"data"}), ElementsAre("1|one|", "2|two|"));
    EXPECT_THAT(read({"data.tar.xz"}), ElementsAre("1|one|", "2|two|"));
}

TEST_F(Files, AJsonFileOfOneObjectIsADocumentOfItsFolder) {
    work.write("docs/art/1.json", "{\n \"text\": \"paint\"\n}\n");
    work.write("docs/art/2.json", R"({"text":"clay)" + std::string(2 * chunk_bytes, ' ') + "\"}");
    work.write("docs/sport/1.json", R"({"text":"goal"})");
    work.ok("tar czf docs.tgz --sort=name docs; lexatlas train docs -o model");
    const Documents expected{"art/1.json|paint|art", "art/2.json|clay|art",
                             "sport/1.json|goal|sport"};
    EXPECT_EQ(read({"docs.tgz"}), expected);
    EXPECT_EQ(read({"docs"}), expected);
    EXPECT_EQ(messages, (work / "docs/art/1.json").string() + ": text from \"text\"\n");
    EXPECT_THAT(read({"docs/sport/1.json"}), ElementsAre("1|goal|"));

    work.write("more/a/list.json", R"([{"text":"one"}])");
    work.write("more/a/own.json", R"({"id":"x","label":"y","text":"own"})");
    work.write("more/a/two.json",
               R"({"text":"two"})" + std::string(2 * chunk_bytes, '\n') + R"({"text":"three"})");
    EXPECT_THAT(read({"more"}), ElementsAre("a/list.json:1|one|", "x|own|y", "a/two.json:1|two|",
                                            "a/two.json:2|three|"));
}

TEST_F(Files, AnOutputInsideTheInputIsNotRead) {
    work.write("docs/a/1", "alpha beta");
    work.write("docs/b/2", "gamma delta");
    work.ok(
        "lexatlas cluster docs -o docs/map && cp docs/map/map.json first && echo note > "
        "docs/map/notes && lexatlas cluster docs -o docs/map/");
    EXPECT_EQ(work.read("docs/map/map.json"), work.read("first"));
    EXPECT_EQ(work.ok("echo before; lexatlas tokenize docs/a -o /dev/stdout").out,
              "before\n{\"id\":\"1\",\"tokens\":[\"alpha\",\"beta\"]}\n");
}

TEST_F(Files, NoOtherFileOfTheJobIsRead) {
    work.write("docs/a/1", "alpha beta");
    work.write("docs/b/2", "gamma delta");
    work.write("docs/stop.txt", "beta");
    const std::string command =
        "lexatlas vectorize docs -o docs/out --stop-words docs/stop.txt --report docs/report";
    work.ok(command + " && " + command);
    EXPECT_EQ(work.read("docs/out.ids"), "a/1\nb/2\n");
}

TEST_F(Files, VectorsKeepTheirLabels) {
    work.write("a.jsonl", R"({"text":"x","label":["thé","b"]})"
                          "\n"
                          R"({"text":"y"})");
    work.ok("lexatlas vectorize a.jsonl -o a.npz; echo x | lexatlas vectorize - -o bare.npz");
    EXPECT_THAT(read({"a.npz"}, {.label_separator = ';'}), ElementsAre("1|1:1|thé+b", "2|2:1|"));
    EXPECT_THAT(work.ok("lexatlas vectorize a.jsonl -o a.svm").err,
                HasSubstr("class 0 is the 1 document without"));
    EXPECT_THAT(work.refused("lexatlas train bare.npz -o model"),
                HasSubstr("give them with --labels"));
}

TEST_F(Files, LinksInAnArchiveAreCounted) {
    work.write("docs/a", "alpha");
    work.ok("ln docs/a docs/b; ln -s a docs/c; tar cf docs.tar --sort=name docs");
    EXPECT_THAT(read({"docs.tar"}), ElementsAre("a|alpha|"));
    EXPECT_THAT(messages, HasSubstr("skipped 2 files"));
}

TEST_F(Files, FromInABodyStartsNoMessage) {
    EXPECT_THAT(
        read_content("a.mbox",
                     "From a\nSubject: one\n\nFrom here\non\n\nFrom b\nSubject: two\n\nend\n"),
        ElementsAre("1|one from here on|", "2|two end|"));
}

TEST_F(Files, HtmlGivesWhatAReaderSees) {
    work.write("d/a.html",
               "<title>Top</title><style>p{}</style><script>var "
               "x='</b>'</script><p>caf&eacute;<p>un<b>bold</b><table><td>naïve<!-- no -->");
    EXPECT_THAT(read({"d"}), ElementsAre("a.html|top café unbold naïve|"));
}

TEST_F(Files, WordDocumentsJoinRunsAndLeaveOutDeletions) {
    work.write(
        "word/document.xml",
        R"(<w:document xmlns:w="w" xmlns:wp="p"><w:p><w:r><w:t>Ca</w:t></w:r><w:r><w:t>fé &amp; tea</w:t><w:tab/><w:t>now</w:t></w:r>)"
        R"(<w:del><w:delText>gone</w:delText></w:del></w:p><w:drawing><wp:positionH>9</wp:positionH><w:p><w:t>next</w:t></w:p></w:drawing></w:document>)");
    work.ok("mkdir d; python3 -m zipfile -c d/a.docx word");
    EXPECT_THAT(read({"d"}), ElementsAre("a.docx|café tea now next|"));
    EXPECT_THAT(read({"d/a.docx"}), ElementsAre(testing::EndsWith("a.docx|café tea now next|")));
    EXPECT_THAT(refusal("b.docx", "text"), HasSubstr("b.docx: not a sound Word document"));
}

TEST_F(Files, PdfGoesThroughPdftotext) {
    if (work.run("command -v pdftotext").status != 0) GTEST_SKIP() << "no pdftotext";
    work.write(
        "d/-a.pdf",
        "%PDF-1.1\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 "
        "R]/Count 1>>endobj\n"
        "3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 50]/Contents 4 0 "
        "R/Resources<</Font<</F<</Type/Font"
        "/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n4 0 obj<</Length 39>>stream\n"
        "BT /F 12 Tf 9 9 Td (Hello page) Tj ET \n\nendstream endobj\ntrailer<</Root 1 0 R>>\n");
    EXPECT_THAT(read({"d"}), ElementsAre("-a.pdf|hello page|"));
    EXPECT_THAT(refusal("b.pdf", "no PDF"), HasSubstr("b.pdf: pdftotext cannot read it"));
}

/// Runs a script with whichever Python has NumPy, SciPy and scikit-learn.
class WithPython : public Reads {
protected:
    void SetUp() override {
        if (python("import sklearn").status != 0) GTEST_SKIP() << "no scikit-learn";
    }
    Outcome python(const std::string& script) {
        work.write("../script.py", "import json, numpy as np, scipy.sparse as sp\n" + script);
        return work.run(
            "if /usr/bin/python3 -c 'import sklearn' 2>/dev/null; then /usr/bin/python3 "
            "../script.py; else python3 ../script.py; fi");
    }
};

TEST_F(WithPython, NumpyArraysAreVectors) {
    ASSERT_EQ(
        python("x = np.array([[1, 0, -2], [0, 3, 0]])\n"
               "for t in ('f2', 'f4', 'f8', 'i1'): np.save(t, x.astype(t))\n"
               "np.save('fortran', np.asfortranarray(x)); sp.save_npz('sparse', sp.csr_matrix(x))\n"
               "np.savez_compressed('named', X=x, y=['é', 'b'], ids=[7, 8]); np.save('nan', x * "
               "np.nan); np.save('flat', x[0])")
            .status,
        0);
    for (const char* name : {"f2.npy", "f4.npy", "f8.npy", "i1.npy", "fortran.npy", "sparse.npz"}) {
        EXPECT_THAT(read({name}), ElementsAre("1|1:1 3:-2|", "2|2:3|")) << name;
    }
    EXPECT_THAT(read({"named.npz"}), ElementsAre("7|1:1 3:-2|é", "8|2:3|b"));
    EXPECT_THAT(read({"f4.npy"}, {.labels_file = work.write("y", "a\r\nb\r\n")}),
                ElementsAre("1|1:1 3:-2|a", "2|2:3|b"));
    EXPECT_THAT(error_of([&] { read({"nan.npy"}); }),
                HasSubstr("nan.npy: row 1: a value is not a finite"));
    EXPECT_THAT(error_of([&] { read({"flat.npy"}); }), HasSubstr("no matrix"));
    std::string huge = work.read("f4.npy");
    huge.replace(huge.find("(2, 3)"), 24, "(9223372036854775808, 2)");
    EXPECT_THAT(refusal("huge.npy", huge), HasSubstr("cut short"));
}

TEST_F(WithPython, TfidfEqualsScikitLearnsOnTheSameTokens) {
    ASSERT_EQ(python("r = np.random.default_rng(0)\n"
                     "with open('in.jsonl', 'w') as f:\n"
                     "  for d in range(300): print(json.dumps({'text': ' '.join(f'Wé{w}' for w in "
                     "r.zipf(1.3, d % 40) % 500), 'label': 'ab'[d % 2]}), file=f)")
                  .status,
              0);
    work.ok(
        "lexatlas tokenize in.jsonl -o tokens; lexatlas vectorize in.jsonl -o 0.npz; lexatlas "
        "vectorize in.jsonl -o 0.libsvm\n"
        "lexatlas vectorize in.jsonl -o 1.npz --no-sublinear --no-smooth-idf --norm l1 --min-df 3 "
        "--max-df 0.5 --ngrams 1-2\n"
        "lexatlas vectorize in.jsonl -o 2.npz --max-features 5 --min-df 0.01\n"
        "lexatlas train in.jsonl -o model --solver smo --min-df 1; head -7 in.jsonl | lexatlas "
        "vectorize - "
        "--model model -o some.npz");
    const Outcome outcome = python(R"(
from sklearn.datasets import load_svmlight_file
from sklearn.feature_extraction.text import TfidfVectorizer
tokens = [json.loads(line)['tokens'] for line in open('tokens')]
for i, options in enumerate([dict(sublinear_tf=True), dict(smooth_idf=False, norm='l1', min_df=3, max_df=0.5, ngram_range=(1, 2)),
                             dict(sublinear_tf=True, max_features=5, min_df=0.01)]):
    theirs = TfidfVectorizer(tokenizer=list, lowercase=False, token_pattern=None, **options)
    assert abs(theirs.fit_transform(tokens) - sp.load_npz(f'{i}.npz')).max() < 1e-6
    assert open(f'{i}.npz.vocab').read().splitlines() == list(theirs.get_feature_names_out())
x, y = load_svmlight_file('0.libsvm')
assert abs(x - sp.load_npz('0.npz')).max() < 1e-7 and list(y[:3]) == [0, 1, 0] and open('0.libsvm.classes').read() == 'a\nb\n'
assert abs(sp.load_npz('some.npz') - sp.load_npz('0.npz')[:7]).max() == 0
)");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
}

}  // namespace
}  // namespace lexatlas::test

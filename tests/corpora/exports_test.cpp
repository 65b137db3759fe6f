// Tables and JSON as annotation tools, trackers, surveys, databases and pandas save them.
#include "tests/support/reading.hpp"

namespace lexatlas::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

using Exports = Reads;

TEST_F(Exports, ACellMayHoldAListOfLabels) {
    for (const char* cell :
         {"['a', 'b c']", R"([""a"",""b c""])", "['a' 'b c']", "('a', 'b c')", R"({a,""b c""})",
          "[a, b c]", R"({""choices"": [""a"", ""b c""]})", R"(['\x61', None, 'b\u0020c'])",
          "[{'id': 1, 'text': 'x', 'name': 'a'}, {'name': 'b c', 'default': False}]"}) {
        EXPECT_THAT(read_content("a.csv", fmt::format("text,labels\nx,\"{}\"\n", cell)),
                    ElementsAre("1|x|a+b c"))
            << cell;
    }
    EXPECT_THAT(
        read_content("a.csv", "text,label\na,[old]\nb,(none)\nc,[1 0 1]\nd,[]\ne,2.000e+00\n"),
        ElementsAre("1|a|[old]", "2|b|(none)", "3|c|0+2", "4|d|", "5|e|2"));
}

TEST_F(Exports, JsonLabelsMayBeObjects) {
    for (
        const char* record :
        {R"("text": "x", "labels": [{"id": 7, "name": "a", "description": "d"}, {"name": "b"}])",
         R"("text": "x", "labels": {"nodes": [{"name": "a"}, {"name": "b"}]})",
         R"("text": "x", "topic": {"choices": ["a", "b"]})",
         R"("text": "x", "label": {"a": 1.0, "c": 0.0, "b": true})",
         R"("fields": {"description": "x", "labels": ["a", "b"], "status": {"description": "d"}})",
         R"("data": {"text": "x"}, "annotations": [{"result": [{"value": {"choices": ["a", "b"]}}]}])"}) {
        EXPECT_THAT(read_content("a.json", fmt::format("[{{{}}}]", record)), ElementsAre("1|x|a+b"))
            << record;
    }
}

TEST_F(Exports, LabelsMayStandInSeveralColumns) {
    EXPECT_THAT(read_content("a.csv", "text,Labels,Labels\nx,a,b\ny,1,\n"),
                ElementsAre("1|x|a+b", "2|y|1"));
    const Input both{.label_field = "a,b"};
    EXPECT_THAT(read_content("a.csv", "text,a,b\nx,1,TRUE\ny,0.0,x\nz,,no\nw,p,q\n", both),
                ElementsAre("1|x|a+b", "2|y|b", "3|z|", "4|w|p+q"));
    EXPECT_THAT(refusal("a.csv", "text,a,b\nx,1,2\n", both),
                HasSubstr("line 2: several label fields hold 0/1"));
    EXPECT_THAT(read_content("a.txt", "__label__a, __label__b,one two\n"),
                ElementsAre("1|one two|a+b"));
}

TEST_F(Exports, AnEmptyListTeachesNoneOfSeveralLabels) {
    std::string records;
    for (int copy = 0; copy < 8; ++copy) {
        records += R"({"text": "card locked", "tags": ["pay", "login"]}
{"text": "card fee", "tags": ["pay"]}
{"text": "locked out", "tags": ["login"]}
{"text": "lovely day", "tags": [ ]}
)";
    }
    work.write("a.jsonl", records + R"({"text": "lovely card", "tags": null})");
    EXPECT_THAT(work.ok("lexatlas train a.jsonl -o model").err,
                HasSubstr("left out 1 document with no label"));
    const auto answers =
        work.ok(R"(printf 'lovely day\n\ncard fee\n' | lexatlas predict model -)").records();
    ASSERT_EQ(answers.size(), 3);
    EXPECT_EQ(answers[0]["labels"].dump(), "[]");
    EXPECT_EQ(answers[2]["labels"].dump(), R"(["pay"])");
    EXPECT_EQ(
        work.ok("lexatlas evaluate model a.jsonl --json").records().front()["accuracy"].number(),
        1);
}

TEST_F(Exports, SpellingsOfALabelAreJoinedOrPointedOut) {
    work.write("flags.csv", "text,label\na,True\nb,TRUE\nc,false\nd,False\n");
    EXPECT_EQ(work.ok("lexatlas train flags.csv -o model >&2; lexatlas inspect model --json | tr "
                      "-d '\\n'")
                  .records()
                  .front()["classes"]
                  .dump(),
              R"(["True","false"])");
    work.write("joined.csv", "text,label\na,x\nb,y\nc,x#y\n");
    EXPECT_THAT(work.ok("lexatlas train joined.csv -o model").err,
                HasSubstr("--label-separator '#'"));
    work.write("two.csv", "text,label\na,[1 0]\nb,[0 1]\n");
    EXPECT_THAT(work.refused("lexatlas train two.csv -o model"), HasSubstr("0/1 indicators"));
}

TEST_F(Exports, JsonInAnyShapeGivesItsRecords) {
    for (
        const char* json :
        {R"({"message": "ok", "data": [{"text": "one"}, {"text": "two"}], "next": null})",
         R"({"users": [{"a": 1}], "hits": {"hits": [{"_source": {"text": "one"}}, {"_source": {"text": "two"}}]}})",
         R"({"text": {"0": "one", "1": "two"}, "n": {"0": 1, "1": 2}})",
         R"({"n": {"1": 2}, "text": {"0": "one", "1": "two"}})",
         R"({"n": [1, 2], "text": ["one", "two"]})",
         R"({"1": {"text": "one"}, "2": {"text": "two"}})",
         R"({"columns": ["n", "text"], "index": [0, 1], "data": [[1, "one"], [2, "two"]]})",
         R"([["n", "text"], [1, "one"], [2, "two"]])", R"(["one", "two}"])",
         R"({"count": 2, "texts": ["one", "two"]})"}) {
        EXPECT_THAT(read_content("a.json", json), ElementsAre("1|one|", "2|two|")) << json;
        if (json[1] != '[') {
            EXPECT_THAT(read_content("nameless", json), ElementsAre("1|one|", "2|two|")) << json;
        }
    }
    EXPECT_THAT(refusal("a.json", "{\"data\":\n[\n{\"text\": \"a\"},\n{\"text\": b}]}"),
                HasSubstr("line 4: broken JSON"));
    std::string large = R"({"rows": [)";
    for (int row = 0; row < 50'000; ++row) large += R"({"words": "one two", "n": 1},)";
    EXPECT_EQ(
        read_content("a.json", large + R"({"words": "last"}]})", {.text_fields = {"rows.words"}})
            .back(),
        "50001|last|");
}

TEST_F(Exports, TheTextHasManyUsualNames) {
    for (const char* name : {"body", "Description", "Review Text", "tweetText", "comment_text"})
        EXPECT_THAT(read_content("a.csv", fmt::format("author,{},stars\nme,one,5\n", name)),
                    ElementsAre("1|one|"))
            << name;
    EXPECT_THAT(refusal("a.csv", "old_text,new_text\na,b\n"), HasSubstr("--text-field"));
}

TEST_F(Exports, RowsThatAreNotDataAreNoDocuments) {
    for (const char* under : {"Response ID\tWhy?\n{\"ImportId\":\"_id\"}\t{\"ImportId\":\"Q1\"}\n",
                              "\tOpen-Ended Response\n", "a b\tstring\nclass\tmeta include=True\n",
                              "-----\t----\n", "\t[words]\n"}) {
        EXPECT_THAT(read_content("a.tsv", fmt::format("label\ttext\n{}a\tone\n", under)),
                    ElementsAre("1|one|a"))
            << under;
        EXPECT_THAT(messages, HasSubstr("under the header"));
    }
    EXPECT_THAT(
        read_content("a.csv",
                     "text,label,n\none,a,1\n,,\ntext,label,n\nTotal,b,2\nTotal:,,3\n(4 rows)\n"),
        ElementsAre("1|one|a", "4|total|b"));
    EXPECT_THAT(messages, AllOf(HasSubstr("passed over 3 rows"), HasSubstr("line 4")));
    EXPECT_THAT(read_content("a.txt", "N/A\n[deleted]\nNo comment.\nno comment was sent\n",
                             {.blank_placeholders = true}),
                ElementsAre("1||", "2||", "3||", "4|no comment was sent|"));
}

TEST_F(Exports, BackslashEscapesAreReadOrPointedOut) {
    EXPECT_THAT(read_content("a.csv", "text,label\n\"27\\\", or\\nso\",\\N\nb\\,c,d\n"),
                ElementsAre("1|27 or so|", "2|b c|d"));
    EXPECT_THAT(refusal("a.csv", "text,label\n\"a \\\"b\\\" c\",d\n"), HasSubstr("--escapes"));
    EXPECT_THAT(read({"a.csv"}, {.escapes = true}), ElementsAre("1|a b c|d"));
    read_content("a.tsv", "text\none\\ntwo\n");
    EXPECT_THAT(messages, HasSubstr("--escapes"));
    EXPECT_THAT(read_content("a.csv", "text\nb'caf\\xc3\\xa9\\nlate'\nC:\\new\n"),
                ElementsAre("1|café late|", "2|c new|"));
    EXPECT_THAT(messages, Not(HasSubstr("--escapes")));
}

TEST_F(Exports, AFoldersTablesGiveEachRecordItsOwnId) {
    work.write("chat/channels.json", R"([{"id": "C1", "name": "a"}])");
    work.write("chat/users.json", R"([{"id": "U1", "name": "b"}])");
    work.write("chat/a/1.json", R"([{"text": "one"}])");
    work.write("chat/a/2.json", R"([{"text": "two"}])");
    EXPECT_THAT(read({"chat"}), ElementsAre("a/1.json:1|one|", "a/2.json:1|two|"));
}

}  // namespace
}  // namespace lexatlas::test

#include "tests/support/reading.hpp"

namespace lexatlas::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Mail : public Reads {
protected:
    /// The words of a message whose first line is "Subject: menu".
    std::string words_after_subject(const std::string& rest) {
        const Documents documents =
            read_content("box", "From a Mon Jan 1 10:00:00 2001\nSubject: menu\n" + rest);
        EXPECT_EQ(documents.size(), 1);
        return std::string(split(documents.at(0), '|').at(1));
    }
};

TEST_F(Mail, GivesItsSubjectAndOneVersionOfItsText) {
    const std::string mail =
        "Received: from host\r\nSubject: =?ISO-8859-1?Q?Caf?=\r\n =?utf-8?B?w6k=?= menu\r\n"
        "Content-Type: multipart/mixed; boundary=\"out\"\r\n\r\npreamble\r\n--out\r\n"
        "Content-Type: multipart/alternative;\r\n\tboundary=outer\r\n\r\n--outer\r\n"
        "Content-Type: text/plain; charset=latin1\r\nContent-Transfer-Encoding: "
        "quoted-printable\r\n\r\ncr=E8=\r\nme\r\n--outer\r\n"
        "Content-Type: text/html\r\n\r\n<p>twice\r\n--outer--\r\n--out\r\n"
        "Content-Type: text/html\r\nContent-Transfer-Encoding: base64\r\n\r\nPHA+dGVh\r\n--out\r\n"
        "Content-Type: image/png\r\n\r\npixels\r\n--out--\r\n";
    work.write("d/a.eml", mail);
    EXPECT_THAT(read({"d"}), ElementsAre("a.eml|café menu crème tea|"));
    EXPECT_THAT(
        read_content(
            "box",
            "From a\n" + mail +
                "From b\nSubject: hi\nContent-Type: text/plain; charset=latin1\n\nd\xE9j\xE0\n"),
        ElementsAre("1|café menu crème tea|", "2|hi déjà|"));
}

TEST_F(Mail, AMailboxPartsAtAnyKindOfLineEnd) {
    for (const std::string end : {"\n", "\r\n", "\r"}) {
        std::string box;
        for (const char* line : {"From a", "Subject: one", "", "From here", "on", "", "From b",
                                 "Subject: two", "", "tea"})
            box += line + end;
        for (const char* name : {"a.mbox", "Inbox"})
            EXPECT_THAT(read_content(name, box), ElementsAre("1|one from here on|", "2|two tea|"));
    }
}

TEST_F(Mail, WordsOutliveABrokenStructure) {
    for (const char* rest : {
             "Content-Type: multipart/mixed\n\ngreen tea\n",
             "Content-Type: multipart/mixed; boundary=absent\n\ngreen tea\n",
             "green\n\ntea\n",
             "green tea\n",
             "Content-Type: text\n\ngreen tea\n",
             "Content-Type: text/plain charset=us-ascii\n\ngreen tea\n",
         })
        EXPECT_EQ(words_after_subject(rest), "menu green tea") << rest;
}

TEST_F(Mail, WordsAreWholeHoweverTheyWereSent) {
    for (const char* rest : {
             "Content-Transfer-Encoding: quoted-printable\n\ngre=\r\nen tea\n",
             "Content-Transfer-Encoding: base64\n\nZ3JlZW4g\ndGVh\n",
             "Content-Type: text/plain; format=flowed; DelSp=Yes\n\ngre \r\nen  \ntea\n",
             "Content-Type: text/plain; format=flowed\n\ngreen \ntea\n",
             "Content-Type: text/markdown\n\n# green tea\n",
             "Content-Type: multipart/digest; boundary=b\n\n--b\n\nTo: all\n\ngreen tea\n",
         })
        EXPECT_EQ(words_after_subject(rest), "menu green tea") << rest;
}

TEST_F(Mail, CharacterSetsMeanWhatMailersMeanByThem) {
    const auto sent_as = [&](const std::string& charset, const std::string& body) {
        return words_after_subject("Content-Type: text/plain; charset=" + charset + "\n\n" + body);
    };
    EXPECT_EQ(sent_as("ISO-8859-1", "s\x9Cur"), "menu sœur");
    EXPECT_EQ(sent_as("'latin2'", "\xB3yk"), "menu łyk");
    EXPECT_EQ(sent_as("gb2312", "\xBE\x47\xB2\xE8"), "menu 綠茶");
    EXPECT_EQ(sent_as("euc-kr", "\x8C\x63\xB9\xE6"), "menu 똠방");
    EXPECT_EQ(sent_as("unknown-8bit", "thé"), "menu thé");
    EXPECT_EQ(words_after_subject(" =?latin1*fr?Q?th=E9?=\n\n"), "menu thé");
}

TEST_F(Mail, ParametersMayBeSplitAndEncoded) {
    EXPECT_EQ(words_after_subject("Content-Type: text/plain; charset*=''latin2\n\n\xB3yk"),
              "menu łyk");
    EXPECT_EQ(
        words_after_subject("Content-Type: multipart/alternative; boundary*0=a; boundary*1=b\n\n"
                            "--ab\n\ntea\n--ab\n\ntwice\n--ab--\n"),
        "menu tea");
}

TEST_F(Mail, HeadersAreFields) {
    const std::string first =
        "Message-ID: <1@x>\nX-Tags: =?utf-8?Q?th=C3=A9?=,cake\nSubject: one\n\ntea\n";
    const std::string second = "To: ann\nSubject: two\n\nmilk\n";
    work.write("a.mbox", "From a\n" + first + "From b\n" + second);
    work.write("d/1.eml", first);
    work.write("d/2.eml", second);
    const Input input{.text_fields = {"body"},
                      .label_field = "x-tags",
                      .id_field = "Message-Id",
                      .keep_fields = {"To"},
                      .label_separator = ','};
    EXPECT_THAT(read({"a.mbox"}, input), ElementsAre("<1@x>|tea|thé+cake|", "2|milk||ann"));
    EXPECT_THAT(read({"d"}, input), ElementsAre("<1@x>|tea|thé+cake|", "2.eml|milk||ann"));
    for (const char* name : {"a.mbox", "d"}) {
        EXPECT_THAT(read({name}, {.where = {{"to", "ann"}}}), ElementsAre(HasSubstr("|two milk|")));
        EXPECT_THAT(error_of([&] { read({name}, {.label_field = "Tag"}); }),
                    HasSubstr(R"(no field "Tag" among "body", "Message-ID", "X-Tags")"));
    }
}

TEST_F(Mail, MailboxesInAFolderNeedNoExtension) {
    const std::string message = "From - Tue Mar  5 14:15:00 2024\nSubject: tea\n\nmilk\n\n";
    std::string large;
    while (large.size() < 2 * chunk_bytes) large += message + std::string(5000, ' ') + '\n';
    work.write("d/Inbox", message + message);
    work.write("d/Inbox.msf", "// an index");
    work.write("d/spam/0001.abc", message);
    work.write("d/work/Old", large);
    work.write("d/work/poem", "From here\nNote: on\n");
    work.ok("tar czf d.tgz --sort=name d");
    Documents expected{"Inbox:1|tea milk|Inbox", "Inbox:2|tea milk|Inbox",
                       "spam/0001.abc|tea milk|spam"};
    for (std::size_t n = 1; n <= large.size() / (message.size() + 5001); ++n)
        expected.push_back(fmt::format("work/Old:{}|tea milk|work", n));
    expected.emplace_back("work/poem|from here note on|work");
    EXPECT_EQ(read({"d"}), expected);
    EXPECT_EQ(read({"d.tgz"}), expected);
}

TEST_F(Mail, WhatIsPastALimitOrNoMessageIsRefused) {
    std::string deep;
    for (int level = 0; level < 20; ++level) deep += "Content-Type: message/rfc822\n\n";
    EXPECT_THAT(refusal("a.eml", deep + "To: a\n\ntea"), HasSubstr("nested more than 16"));
    std::string wide = "Content-Type: multipart/mixed; boundary=b\n\n";
    for (int part = 0; part < 200'000; ++part) wide += "--b\n\n";
    EXPECT_THAT(refusal("b.eml", wide), HasSubstr("more than 200,000 headers and parts"));
    EXPECT_THAT(refusal("c.eml", "just some words\n"), HasSubstr("c.eml: not a mail message"));
}

}  // namespace
}  // namespace lexatlas::test

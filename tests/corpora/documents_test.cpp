#include <map>

#include "tests/support/reading.hpp"

namespace lexatlas::test {
namespace {

using testing::HasSubstr;

class DocumentFormats : public Reads {
protected:
    using Parts = std::map<std::string, std::string>;

    std::string words_of(const std::string& name, std::string_view content,
                         const Input& input = {}) {
        const Documents documents = read_content(name, content, input);
        EXPECT_EQ(documents.size(), 1);
        return std::string(split(documents.at(0), '|').at(1));
    }

    std::string zip(const Parts& parts) {
        for (const auto& [name, content] : parts) work.write("parts/" + name, content);
        work.ok("cd parts; python3 -m zipfile -c ../out.zip *; rm -r ../parts");
        return work.read("out.zip");
    }

    /// Each is "type target", and their ids count from 1.
    static std::string relations(std::initializer_list<std::string_view> list) {
        std::string xml = "<Relationships>";
        for (int id = 1; const std::string_view relation : list) {
            const auto words = split(relation, ' ');
            xml += fmt::format(R"(<Relationship Id="{}" Type="urn:x/{}" Target="{}"/>)", id++,
                               words[0], words[1]);
        }
        return xml + "</Relationships>";
    }

    static std::string paragraph(std::string_view text) {
        return fmt::format("<a:p><a:t>{}</a:t><a:fld><a:t>7</a:t></a:fld></a:p>", text);
    }
};

TEST_F(DocumentFormats, WordFollowsItsRelationsToTheBodyAndNotes) {
    EXPECT_EQ(
        words_of("a.docx", zip({{"_rels/.rels", relations({"officeDocument /word/Main.xml"})},
                                {"word/main.xml", paragraph("body")},
                                {"word/_rels/main.xml.rels",
                                 relations({"footnotes f.xml", "header h.xml", "endnotes e.xml"})},
                                {"word/f.xml", paragraph("foot")},
                                {"word/h.xml", paragraph("letterhead")},
                                {"word/e.xml", paragraph("end")}})),
        "body foot end");
}

TEST_F(DocumentFormats, SlidesComeInTheirOrderWithTheirNotes) {
    EXPECT_EQ(
        words_of(
            "a.pptx",
            zip({{"ppt/presentation.xml",
                  R"(<p:presentation><p:sldId id="1" r:id="2"/><p:sldId id="2" r:id="1"/><x:sldId id="1"/></p:presentation>)"},
                 {"ppt/_rels/presentation.xml.rels",
                  relations({"slide s/1.xml", "slide s/2.xml", "slideMaster m.xml"})},
                 {"ppt/m.xml", paragraph("click")},
                 {"ppt/s/1.xml", paragraph("last")},
                 {"ppt/s/2.xml", paragraph("first")},
                 {"ppt/s/_rels/2.xml.rels", relations({"notesSlide ../n.xml"})},
                 {"ppt/n.xml", paragraph("aside")}})),
        "first aside last");
}

TEST_F(DocumentFormats, OpenDocumentLeavesOutDeletionsAndComments) {
    EXPECT_EQ(
        words_of("a.odt",
                 zip({{"content.xml",
                       "<o:c><o:styles>bold</o:styles><o:body><t:tracked-changes><t:p>gone</t:p></"
                       "t:tracked-changes>"
                       "<t:h>Ca<t:span>fé</t:span></t:h><t:p>tea<t:s/>now<o:annotation><t:p>hm</"
                       "t:p></o:annotation></t:p></o:body></o:c>"}})),
        "café tea now");
}

TEST_F(DocumentFormats, ABookIsItsSpine) {
    const auto chapter = [](const std::string& body) {
        return "<html><head><title/><script/></head><body>" + body + "</body></html>";
    };
    Parts book{{"META-INF/container.xml", R"(<c><rootfile full-path="b/book.opf"/></c>)"},
               {"b/book.opf",
                R"(<p><item id="1" href="f%C3%A9%20a.xhtml" media-type="application/xhtml+xml"/>
                    <item id="2" href="z.xhtml" media-type="application/xhtml+xml"/>
                    <itemref idref="2"/><itemref idref="1"/><itemref idref="2"/></p>)"},
               {"b/fé a.xhtml", chapter("<p>caf&eacute;&nbsp;<b>t</b>ea</p><p>now</p>")},
               {"b/z.xhtml", chapter("<nav>contents</nav>first")},
               {"b/unlisted.xhtml", chapter("spare")}};
    EXPECT_EQ(words_of("a.epub", zip(book)), "first café tea now");
    book["b/z.xhtml"] = "\x8F\x01 enciphered";
    EXPECT_THAT(refusal("b.epub", zip(book)), HasSubstr("b.epub: not a sound EPUB book"));
}

TEST_F(DocumentFormats, APackagePastALimitIsRefused) {
    std::string bytes = zip({{"content.xml", "<a/>"}});
    // The size that its header and its directory state.
    for (const std::size_t at : {std::size_t{22}, bytes.find("PK\1\2") + 24}) bytes[at + 3] = 0x20;
    EXPECT_THAT(refusal("a.odt", bytes), HasSubstr("a.odt: it unpacks to more than 256 MiB"));
    std::string deep;
    for (int level = 0; level < 2000; ++level) deep += "<a>";
    EXPECT_THAT(refusal("b.odt", zip({{"content.xml", deep}})),
                HasSubstr("nested more than 1,000"));
    const std::string entity = R"(<!DOCTYPE body [<!ENTITY e "tea">]><body>&e;</body>)";
    EXPECT_THAT(refusal("c.odt", zip({{"content.xml", entity}})), HasSubstr("not a sound"));
}

TEST_F(DocumentFormats, APageIsDecodedAsItDeclares) {
    for (const std::string declaration :
         {"<meta charset=ISO-8859-2>", R"(<?xml version="1.0" encoding='latin2'?>)",
          R"(<meta http-equiv=Content-Type content="text/html; Charset=latin2">)"}) {
        EXPECT_EQ(words_of("a.html", declaration + "<p>\xB3yk"), "łyk");
        EXPECT_EQ(words_of("a.html", "\xEF\xBB\xBF" + declaration + "<p>łyk"), "łyk");
        EXPECT_EQ(words_of("a.html", declaration + "<p>łyk", {.encoding = "utf-8"}), "łyk");
    }
    EXPECT_EQ(words_of("a.html", "<meta charset=utf-16><p>tea\xFF"), "tea");
    EXPECT_THAT(messages, HasSubstr("replaced 1 byte sequence"));
}

TEST_F(DocumentFormats, AMenuIsHiddenOnlyIfItEnds) {
    EXPECT_EQ(words_of("a.html", "a<nav>home</nav>tea<template>no</template>"), "a tea");
    EXPECT_EQ(words_of("a.html", "<body><nav>home<main>tea</main></body>"), "home tea");
    EXPECT_EQ(words_of("a.html", "<div><nav>home<p>tea</div>"), "home tea");
}

TEST_F(DocumentFormats, SubtitlesGiveWhatIsSpoken) {
    EXPECT_EQ(words_of("a.srt",
                       "1\r\n00:00:01,000 --> 00:00:02,000\r\n{\\an8}Tea for\r\n2\r\n\r\n2\r\n"
                       "00:00:03,000 --> 00:00:04,000\r\n<i>please</i>"),
              "tea for 2 please");
    EXPECT_EQ(words_of("a.vtt",
                       "WEBVTT\n\nNOTE no\n\nintro\n00:01.000 --> 00:02.000 line:0\n<v Ann>Tea\n"),
              "tea");
    EXPECT_THAT(refusal("b.srt", "words"), HasSubstr("not subtitles"));
}

TEST_F(DocumentFormats, OthersAreRefusedByName) {
    EXPECT_THAT(refusal("a.RTF", R"({\rtf1 tea})"),
                HasSubstr("Rich Text (RTF) is not read; convert"));
    EXPECT_THAT(refusal("a.bib", "@book{a}"), HasSubstr("BibTeX is not read"));
    EXPECT_THAT(refusal("a.xml", "<a>tea</a>"), HasSubstr("--format html"));
    EXPECT_EQ(words_of("a.xml", "<a>tea</a>", {.format = InputFormat::html}), "tea");
}

}  // namespace
}  // namespace lexatlas::test

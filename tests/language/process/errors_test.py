import unittest

from harness import ProcessTest


class ErrorMessageTest(ProcessTest):
    def test_unknown_word_has_its_place_and_the_nearest_name(self) -> None:
        message = self.script_error("USING: sequences ;\n\t{ 1 } lenght drop\n")
        self.assertIn("main.factor:2:8: No word named “lenght”", message)
        self.assertIn("length", message)
        self.assertIn("\n    \t{ 1 } lenght drop\n    \t      ^^^^^^\n", message)

    def test_unknown_word_names_its_vocabulary(self) -> None:
        self.write("lib/lib.factor", "IN: lib\n: a ( x -- y ) >base64 ;")
        result = self.cofactor("-roots=.", "-e=USE: lib")
        self.assertRegex(result.stderr, r"lib/lib.factor:2:16: No word named “>base64”.* base64")

    def test_unfinished_definition(self) -> None:
        message = self.script_error("1 .\n: a ( -- ) 1\n: b ( -- ) ;\nb\n")
        self.assertIn("main.factor:2:1: Expected ; but found the end", message)
        self.assertIn('main.factor:1:3: Expected " but', self.script_error('1 "a\nb'))

    def test_slips_of_typing_get_a_hint(self) -> None:
        for source, hint in [
            ("[1 + ]", "[ needs spaces"),
            (": a ( -- x ) 1;", "; needs a space"),
            ("“a” print", "plain quotes"),
            ("1\u00a02", "no-break space"),
            ("USE: sequenecs", "Did you mean sequences?"),
            ("USE: math.ranges", "Did you mean ranges?"),
        ]:
            self.assertIn(hint, self.script_error(source))

    def test_wrong_effect_names_what_was_inferred(self) -> None:
        message = self.script_error(": pair ( -- x ) 1 2 ;\npair drop")
        self.assertIn("pair", message)
        self.assertIn("( -- x x )", message)

    def test_callstack_has_inlined_words_and_lines(self) -> None:
        message = self.script_error(
            "USING: continuations kernel math ;\n"
            ": inner ( x -- y ) 0 / ; inline\n"
            ": outer ( -- ) [ 1 inner drop ] [ ] finally ;\n"
            "outer"
        )
        self.assertRegex(
            message, r"(?s)^Division by zero\n.*inner  main.factor:2\n.*outer  main.factor:3\n"
        )

    def test_own_error_shows_its_slots(self) -> None:
        message = self.script_error("ERROR: too-big size ;\n9 too-big")
        self.assertIn("too-big\n    size: 9\n", message)

    def test_endless_recursion_gives_a_short_message(self) -> None:
        message = self.script_error(": down ( -- n ) down 1 + ;\ndown drop")
        self.assertIn("overflow", message.lower())
        self.assertLess(message.count("\n"), 50)

    def test_error_in_a_thread_does_not_end_the_program(self) -> None:
        result = self.cofactor('-e=USE: threads [ "bad" throw ] "worker" spawn drop yield 1 .')
        self.assertEqual((result.returncode, result.stdout), (0, "1\n"))
        self.assertIn("Error in thread 1 (worker):\nbad\n", result.stderr)

    def test_deadlock(self) -> None:
        self.assertIn("Deadlock", self.script_error('USE: threads "forever" suspend drop'))


class SavedFileTest(ProcessTest):
    SOURCE = 'USING: io multiline ;\n: café ( -- )\t"a\nb" print [[ c\nd]] print ; ! end\ncafé\n'

    def test_every_way_of_saving_gives_the_same_output(self) -> None:
        for source in [
            self.SOURCE,
            self.SOURCE.replace("\n", "\r\n"),
            "\ufeff" + self.SOURCE,
            self.SOURCE.rstrip("\n"),
        ]:
            self.assertEqual(self.script_output(source), "a\nb\nc\nd\n")

    def test_spaces_and_accents_in_the_path(self) -> None:
        self.assertEqual(self.output(self.write("mes été/un é.factor", "1 .")), "1\n")

    def test_empty_file(self) -> None:
        self.assertEqual(self.script_output(""), "")

    def test_wrong_encodings_are_named(self) -> None:
        self.assertRegex(self.script_error(b'1 .\n"caf\xe9" print'), r"(?s)main.factor:2.*UTF-8")
        for encoding in ["utf-16", "utf-16-le", "utf-16-be"]:
            self.assertIn("UTF-16", self.script_error("1 2 + .\n".encode(encoding)))

    def test_deep_nesting_is_refused(self) -> None:
        for opening in ["[ ", "{ ", "H{ ", "'[ ", "[let ", "( a: "]:
            self.assertRegex(self.script_error(opening * 100_000), "(?i)nest")


class ManyThreadsTest(ProcessTest):
    def test_ten_thousand_threads_wait_at_once(self) -> None:
        source = """USING: assocs calendar concurrency.mailboxes kernel math prettyprint threads ;
:: main ( -- )
    <mailbox> <mailbox> :> ( jobs results )
    10,000 [ [ 1 milliseconds sleep jobs mailbox-get sq results mailbox-put ] "worker" spawn drop ] times
    yield threads assoc-size .
    10,000 [ jobs mailbox-put ] each-integer
    0 10,000 [ results mailbox-get + ] times . ;
MAIN: main"""
        self.assertEqual(self.script_output(source), "10001\n333283335000\n")


if __name__ == "__main__":
    unittest.main()

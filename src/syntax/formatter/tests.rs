//! The style, by example. `properties.rs` tests what must hold of any file.

use super::format_text;

#[track_caller]
fn assert_formats(text: &str, expected: &str) {
    assert_eq!(format_text("test.rules", text).unwrap(), expected);
    assert_kept(expected);
}

#[track_caller]
fn assert_kept(text: &str) {
    assert_eq!(format_text("test.rules", text).unwrap(), text);
}

/// The text is kept, and comes back when its indentation is stripped.
#[track_caller]
fn assert_style(text: &str) {
    let text = text.trim_start();
    let stripped: String = text.lines().map(|line| format!("{}\n", line.trim_start())).collect();
    assert_formats(&stripped, text);
}

#[test]
fn spacing_is_mended() {
    assert_formats(
        "fact  cell (row :1 ..= 3,mark:[ Mark ]=x)key ( row )\n\
         fn f (?a:int)->int{-  ?a*2**?b[ 0 ].c+g( n :1 )}\n\
         rule r priority-1{when?f<-cell(_,[ .. ?b]),not(?a)then modify?f(row:1),score?m+=1}\n\
         init{ }",
        "fact cell(row: 1..=3, mark: [Mark] = x) key(row)\n\
         fn f(?a: int) -> int { -?a * 2 ** ?b[0].c + g(n: 1) }\n\
         rule r priority -1 { when ?f <- cell(_, [..?b]), not (?a) then modify ?f (row: 1), score ?m += 1 }\n\
         init {}\n",
    );
}

#[test]
fn spaces_that_carry_meaning_keep_it() {
    assert_formats(
        "const A = {a-b,a- b,a -b,a[0],a [0],f(x),f (x),?x<-1,?x< -f(1),?x<-f(1)}",
        "const A = { a - b, a - b, a  -b, a[0], a  [0], f(x), f  (x), ?x < -1, ?x < -f(1), ?x <- f(1) }\n",
    );
    assert_kept("init { print(1), print (1) }\n");
}

#[test]
fn text_that_is_used_as_written_is_kept() {
    assert_style(
        r#"
test "{{ a  b }}" {
  set NAME = north-east
  answer "When?" = 2024-01-02
  expect print "a  b"
  expect "{?a+1:>4}" == ""
}
"#,
    );
    assert_kept("test \"\" {\n  board \"  \n\tX .  \n\n\n     . O\n \"\n  expect a\n}\n");
}

#[test]
fn lines_are_indented_by_the_tree() {
    assert_style(
        r#"
native "f"
memo fn f(
  ?a: int,
) -> int {
  let ?b = if ?a > 0 { 1 }
    else if ?a < 0 { 2 }
    else { 3 }
  let ?c = sum(
    ?x
      + 1
    for a(?x),
      b(?x)
  )
  if ?a > 0,
    ?b > 0
  {
    1
  } else if ?c > 0 {
    2
  }
  // Otherwise
  else { 3 }
}

module m {
  /// Text
  rule r {
    when a(),
      forall b(?x)
        => c(?x)
    // Why
    then
      for a() {
        print 1
        // Last
      }
    unless
      d()
      // Last
  }
}
"#,
    );
    assert_kept("rule r {\n  when\n    a()\n    // b()\n  then halt\n}\n");
}

#[test]
fn blank_lines_and_ends_of_lines_are_tidied() {
    assert_formats(
        "\n\n// a \t\n\n \n\nconst A = 1\t\nconst B = 2   // b\n\n\n",
        "// a\n\nconst A = 1\nconst B = 2 // b\n",
    );
    assert_formats(" \n\n", "");
    assert_formats("const A = f( /* a */1/* b\n c */ ,2)//d", "const A = f(/* a */ 1 /* b\n c */, 2) //d\n");
}

#[test]
fn tables_are_kept_and_indented() {
    assert_style(
        "
const A     = 1
const BC    = 2
/// Text
const WIDER = 3

const T = [
  [a,     1,  -0.5],
  // A group

  [bcd, -20,  10.25],
  [e,   300,   1.0],
]

const U = [
  // name   size
  [a,          1],
  [b,          2],
]

init {
  born(hari, 1963),   parent(maya, hari)
  born(maya, 1941)
  born(bikash, 1995), parent(gita, bikash)
}

const V = [
  [ 1,-2, 3],
  [10, 4,-5],
]

init {
  node(a)  node(bb) node(c)
  node(dd) node(e)  node(f)
}

fn f() {
  if a, b      { 1 }
  else if long { 2 }
  else         { 3 }
}

rule a    { when b(1)   then halt }
rule long { when b(100) then halt }

fact 名前(a)   key(a) // one
fact abc(a, b) key(a) // two
",
    );
}

#[test]
fn a_first_column_keeps_its_indentation() {
    assert_formats("const T = [\n   1,  20,\n-100,   3,\n]", "const T = [\n     1,  20,\n  -100,   3,\n]\n");
    assert_formats("const T=[[1,  2],\n         [30, 4]]", "const T = [[1,  2],\n           [30, 4]]\n");
    assert_kept("const T = [ 1,  2,\n           30, 40]\n");
    assert_formats("const T = [1,\n       2]", "const T = [1,\n  2]\n");
}

#[test]
fn a_table_keeps_its_columns_but_not_its_slips() {
    assert_formats("const A\t\t= 1+2\nconst BCD\t= 3", "const A     = 1 + 2\nconst BCD   = 3\n");
    assert_formats(
        "const A   = 1\nconst B   = 1\nconst C     = 1\nconst D   = 1\nconst EFG = 1",
        "const A   = 1\nconst B   = 1\nconst C = 1\nconst D   = 1\nconst EFG = 1\n",
    );
    assert_formats("const  A  =  1\nconst  B  =  2", "const A = 1\nconst B = 2\n");
}

#[test]
fn trailing_comments_stay_in_their_column() {
    assert_kept(
        "rule r {        // a\n  when long(1)  // b\n                // c\n\n  then halt     // d\n}\n",
    );
    assert_formats(
        "init {\na(1,2,3) // a\nb()      // b\n         // c\n}",
        "init {\n  a(1, 2, 3) // a\n  b()        // b\n             // c\n}\n",
    );
    assert_formats("init {\n a(1) // a\n     b()  // b\n}", "init {\n  a(1) // a\n  b()  // b\n}\n");
}

#[test]
fn marks_line_endings_and_accents_are_kept() {
    assert_formats(
        "\u{feff}const e\u{301}=\"e\u{301}\r\n\" // a \r\n\r\n\r\nconst B=1\u{1a}",
        "\u{feff}const e\u{301} = \"e\u{301}\r\n\" // a\r\n\r\nconst B = 1\r\n\u{1a}",
    );
    assert_formats("// a\rconst A=1\nconst B=1\r\n", "// a\rconst A = 1\nconst B = 1\r\n");
}

#[test]
fn a_syntax_error_has_its_place() {
    let error = format_text("test.rules", "\u{feff}const A = 1\r\nconst B = )").unwrap_err();
    assert_eq!(error.diagnostics()[0].location().unwrap().to_string(), "test.rules:2:11");
}

#[test]
fn deep_nesting_is_formatted_or_refused() {
    let nested = |depth| format!("const A = {}1{}\n", "[".repeat(depth), "]".repeat(depth));
    assert_kept(&nested(400));
    let error = format_text("test.rules", &nested(100_000)).unwrap_err();
    assert!(error.diagnostics()[0].message().contains("nested more than"));
}

#[test]
fn the_last_guard_notices_a_change_of_meaning() {
    let code = "const A = { a -b } // c\n";
    let before = super::Styled::read(code).unwrap();
    let check = |formatted| super::check_meaning("test.rules", code, &before, formatted);
    check("const A = {a  -b} // c").unwrap();
    for wrong in ["const A = { a - b } // c", "const A = { a -b }", "const A = { a -b }\n// c", "const A = {"]
    {
        assert!(check(wrong).unwrap_err().to_string().contains("left as it is"), "{wrong}");
    }
}

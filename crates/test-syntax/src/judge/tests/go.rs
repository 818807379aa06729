use super::assert_verdicts;

#[test]
fn judges_go() {
    let file = r#"package a
        import ("testing"; must "github.com/stretchr/testify/require"; "github.com/stretchr/testify/assert")
        func same(x testing.TB, a, b int) { if a != b { x.Fatalf("no") } }
        func assertNothing(t *testing.T) { t.Helper(); t.Log("a") }
        func (c row) run(t *testing.T) { t.Fail() }
        func TestA(t *testing.T) { BODY
        }
        "#;
    let rows = r#"
        empty
        no-assertion assertNothing(t); regexp.MustCompile("a"); _ = F().Error()
        no-assertion t.Run("a", func(t *testing.T) { F() })
        constant assert.True(t, true); must.Equal(t, 1, 1, "why")
        constant a := assert.New(t); a.True(true); assert.Equalf(t, []int{1}, []int{1}, "why")
        self-comparison x := F(); assert.Equal(t, x, x)
        always-true assert.True(t, len(F()) >= 0)
        no-matcher Expect(F())
        no-matcher g := NewWithT(t); g.Expect(F())
        in-string t.Log("assert.Equal(t, 1, F())")
        unreachable return; t.Fatal("no")
        unreachable if false { t.Fatal("no") }
        unreachable if 1 != 1 { t.Error("no") }
        unreachable x := F(); if x != x { t.Error("no") }
        unreachable if 1+1 != 2 { t.Fatal("no") }
        unreachable x := F(); if !reflect.DeepEqual(x, x) { t.Fatal("no") }
        unreachable later := func() { t.Fatal("no") }; _ = later
        real later := func() { t.Fatal("no") }; _ = later; later()
        real a := assert.New(t); a.Equal(1, F())
        real r := must.New(t); r.NoError(F())
        real assert.Equal(t, Set[int]{1}, Set[int]{1})
        real Eventually(func() error { return F() }).ShouldNot(BeNil())
        real same(t, F(), 1)
        real elsewhere(t, F())
        real for _, c := range cases { t.Run(c.name, c.run) }
        real rows := []int{1}; for _, n := range rows { same(t, F(), n) }
        unreachable rows := []struct{ n int }{}; for _, c := range rows { same(t, F(), c.n) }
        real must.NoError(t, F())
        real if F() != 1 { t.Fail() }
        real if F() != 1 { t.Error("no") }
        real if F() != 1 { panic("no") }
        real defer func() { if recover() == nil { t.Errorf("no") } }(); F()
        real var _ Reader = (*File)(nil)
        real Expect(F()).To(Equal(1))
        real m.EXPECT().Send()
        skipped t.Skip("later"); t.Fail()"#;
    assert_verdicts("a_test.go", file, rows);
    let suite = "real s.Equal(1, F())\nreal s.Require().NoError(F())\nreal s.T().Fatal(1)\nconstant s.True(true)\nno-assertion s.db.Open()";
    assert_verdicts("a_test.go", "package a\nfunc (s *Suite) TestA() { BODY }\n", suite);
}

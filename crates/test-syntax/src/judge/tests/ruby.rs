use super::assert_verdicts;

#[test]
fn judges_ruby() {
    let file = "describe Till do
  def priced(n) = expect(f(n)).to(eq(1))
  def assert_nothing = puts(1)
  def balanced
    assert_equal 0, till.total
  end
  it 'a' do
    BODY
  end
end";
    let rows = "
        empty # expect(f).to eq(1)
        no-assertion till.add(1); assert_nothing
        constant assert true
        constant assert_equal 1, 1; refute false; expect(nil).to be_nil; _(1).must_equal 1
        constant 1.should == 1
        constant expect(1).to be > 0; expect(%w[a]).to include('a'); expect(1).to be_a(Integer)
        self-comparison x = f ¶ expect(x).to eq(x)
        always-true assert f || true
        always-true pass
        always-true expect(f.size).to be >= 0
        no-matcher expect { f }
        no-matcher expect(f).to
        no-matcher expect(f) == 1
        in-string puts 'expect(f).to eq(1)'
        unreachable next ¶ assert f
        unreachable assert f if false
        unreachable assert f unless true
        unreachable later = lambda { assert f }
        swallowed begin ¶ assert f ¶ rescue Exception ¶ end
        swallowed expect(f).to eq(1) ¶ rescue RSpec::Expectations::ExpectationNotMetError => e ¶ puts e
        real assert f ¶ rescue => e ¶ puts e
        real later = lambda { assert f } ¶ later.call
        real should == 1
        real assert { f == 1 }
        real expect(f).to be > 0
        real assert_equal 1, list.size
        real priced 1
        real e = nil ¶ begin ¶ f ¶ rescue => e ¶ end ¶ assert_nil e
        self-comparison expect(subject).to eq(subject)
        real balanced
        real expect(next_id).to eq(next_id)
        real expect('/a').to route_to('a#b')
        real assert_select 'h1'
        real assert_raises(TypeError) { f }
        real f.should == 1
        real should be_valid
        real _(f).must_equal 1
        real mock.verify
        real mailer.expects(:send)
        real s = 'a' ¶ s << f ¶ assert_equal 'a', s
        real raise 'no' unless f
        todo pending 'later'";
    assert_verdicts("a_spec.rb", file, rows);
    assert_verdicts("a_test.rb", "class T\n  def test_a = BODY\nend", "real frozen { assert f }");
}

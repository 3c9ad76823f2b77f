package dataset

import "testing"

func TestFormulasAreGuardedAndComeBack(t *testing.T) {
	for text, want := range map[string]string{
		"": "", "rest": "rest", "a=b": "a=b", "'quoted": "'quoted", "-1": "-1", "-2.5e-3": "-2.5e-3",
		"=1+1": "'=1+1", " @A1": "' @A1", "'=x": "''=x", "-1-1": "'-1-1", "-Inf": "'-Inf", "-": "'-", "+1": "'+1",
	} {
		if got := GuardFormula(text); got != want || UnguardFormula(got) != text {
			t.Errorf("%q is guarded as %q, and comes back as %q", text, got, UnguardFormula(got))
		}
	}
}

package console

import "testing"

func TestNumbersAreSpeltForPeople(t *testing.T) {
	for want, got := range map[string]string{
		"0:02:26": Clock(146.64), "8:00:00": Clock(28799.9999999), "25000": Figure(25043, 3), "-0.00123": Figure(-0.0012345, 3), "1e+30": Figure(1.04e30, 2),
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

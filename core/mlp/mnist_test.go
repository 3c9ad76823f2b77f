package mlp

import (
	"compress/gzip"
	"io"
	"os"
	"testing"

	"github.com/spindle-eeg/spindle/core/testenv"
)

// mnist returns the first rows of the "train" or "t10k" digits, scaled to 0–1.
func mnist(t *testing.T, part string, rows int) Data {
	read := func(name string, header, n int) []byte {
		file, err := os.Open(testenv.Data(t, "mnist", part+name))
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		content := make([]byte, header+n)
		unzipped, err := gzip.NewReader(file)
		if err == nil {
			_, err = io.ReadFull(unzipped, content)
		}
		if err != nil {
			t.Fatal(err)
		}
		return content[header:]
	}
	d := Data{X: make([]float32, rows*784), Width: 784, Outputs: 10}
	for i, pixel := range read("-images-idx3-ubyte.gz", 16, len(d.X)) {
		d.X[i] = float32(pixel) / 255
	}
	for _, digit := range read("-labels-idx1-ubyte.gz", 8, rows) {
		d.Y = append(d.Y, int(digit))
	}
	return d
}

func TestMNISTInFloatAndInt8(t *testing.T) {
	training, test := mnist(t, "train", 40200), mnist(t, "t10k", 10000)
	network, _ := mustTrain(t, training, Options{Hidden: []int{256, 128, 128, 128, 32}, Batch: 64, Epochs: 3, Anneal: true})
	before, _ := assess(network.NewRunner(), test)
	after, _ := assess(mustQuantize(t, network, training.X[:1000*784]).NewRunner(), test)
	t.Logf("accuracy %.2f %% in float32, %.2f %% in int8", 100*before, 100*after)
	if before < 0.96 || after < before-0.003 {
		t.Fail()
	}
}

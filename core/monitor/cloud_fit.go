package monitor

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spindle-eeg/spindle/core/kernel"
)

const (
	clusterRounds = 4
	// A centre needs this many vectors to be more than their noise.
	vectorsPerCentre = 40
	priorMembers     = 40
	// The share of the mean variance added in every direction, so that a unit
	// which never moved in training is not infinitely telling.
	ridge = 1e-3
)

// fitCloud fits a cloud to rows that are already folded to dims, by k-means
// under the metric of the previous round's covariance.
func fitCloud(rows []float32, dims int, classes []int) Cloud {
	count := len(classes)
	members := seedClusters(classes)
	white := make([]float32, len(rows))
	for round := 0; ; round++ {
		centres := clusterMeans(rows, dims, members)
		cloud := Cloud{Dims: dims, Whitener: whitener(rows, dims, centres, members), Centres: make([]float32, len(centres))}
		if cloud.Whitener == nil {
			return cloud
		}
		whiten := packTriangle(cloud.Whitener, dims)
		whiten.Dense(cloud.Centres, centres, kernel.Identity)
		whiten.Dense(white, rows, kernel.Identity)
		finder := newNearest(cloud.Centres, dims)
		// Each centre starts with a few typical members, which steadies a small cluster.
		clusters := len(centres) / dims
		sums, sizes := slices.Repeat([]float32{priorMembers * float32(dims)}, clusters), slices.Repeat([]float32{priorMembers}, clusters)
		for i := range count {
			k, squared := finder.find(white[i*dims : (i+1)*dims])
			members[i], sums[k], sizes[k] = k, sums[k]+squared, sizes[k]+1
		}
		if round == clusterRounds {
			for k, sum := range sums {
				cloud.Spreads = append(cloud.Spreads, sum/sizes[k])
			}
			return cloud
		}
	}
}

// seedClusters cuts the windows, ordered by class and then by time, into equal
// runs, which mostly follow recordings and wearers.
func seedClusters(classes []int) []int {
	order := make([]int, len(classes))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return classes[a] - classes[b] })
	clusters := min(maxCentres, max(1, len(classes)/vectorsPerCentre))
	members := make([]int, len(classes))
	for rank, i := range order {
		members[i] = rank * clusters / len(order)
	}
	return members
}

// clusterMeans also renumbers the members so that no cluster is empty.
func clusterMeans(rows []float32, dims int, members []int) []float32 {
	var sizes [maxCentres]int
	for _, k := range members {
		sizes[k]++
	}
	var renumbered [maxCentres]int
	clusters := 0
	for k, size := range sizes {
		if renumbered[k] = clusters; size > 0 {
			clusters++
		}
	}
	means := make([]float32, clusters*dims)
	for i, k := range members {
		members[i] = renumbered[k]
		kernel.Axpy(means[members[i]*dims:][:dims], 1/float32(sizes[k]), rows[i*dims:][:dims])
	}
	return means
}

// whitener returns the packed inverse Cholesky factor of the covariance about the centres.
func whitener(rows []float32, dims int, centres []float32, members []int) []float32 {
	count := len(members)
	columns := make([]float32, dims*count)
	for i, k := range members {
		for d := range dims {
			columns[d*count+i] = rows[i*dims+d] - centres[k*dims+d]
		}
	}
	products := make([]float32, dims*dims)
	kernel.Pack(columns, nil, count, dims).Dense(products, columns, kernel.Identity)

	covariance := mat.NewSymDense(dims, nil)
	for a := range dims {
		for b := a; b < dims; b++ {
			covariance.SetSym(a, b, float64(products[a*dims+b])/float64(count))
		}
	}
	// Few vectors leave directions unexplored, so they get a larger ridge.
	floor := (ridge+float64(dims)/float64(count)/16)*covariance.Trace()/float64(dims) + 1e-12
	for d := range dims {
		covariance.SetSym(d, d, covariance.At(d, d)+floor)
	}
	triangle := make([]float32, 0, dims*(dims+1)/2)
	var cholesky mat.Cholesky
	var lower, inverse mat.TriDense
	if !cholesky.Factorize(covariance) {
		return nil // the rows overflowed, which Validate reports
	}
	cholesky.LTo(&lower)
	if inverse.InverseTri(&lower) != nil {
		return nil
	}
	for row := range dims {
		for column := range row + 1 {
			triangle = append(triangle, float32(inverse.At(row, column)))
		}
	}
	return triangle
}

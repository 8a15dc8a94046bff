package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/stormhost/stormhost/internal/testenv"
)

// standardStorm is Storm on its defaults.
func standardStorm(b *bench, j job) (outcome, error) {
	if b.only == "stormhost" {
		return outcome{}, errSkipped
	}
	o, err := b.runOnStorm(j)
	// LocalCluster can die of two races of its own. It starts its supervisor before it
	// gives it a Nimbus, and a worker that stops may close a timer that is still in use.
	if err != nil && (strings.Contains(err.Error(), `"nimbus" is null`) || strings.Contains(err.Error(), "Timer is not active")) {
		return b.runOnStorm(j)
	}
	return o, err
}

func (b *bench) runOnStorm(j job) (o outcome, err error) {
	if j.cold {
		return b.runCold(j)
	}
	if b.jvm == nil {
		if b.jvm, err = b.startWarm(); err != nil {
			return o, err
		}
	}
	if o, err = b.jvm.run(j); err != nil {
		b.jvm.stop()
		b.jvm = nil
	}
	return o, err
}

// tunedStorm is Storm on the fastest settings that we know of.
func tunedStorm(b *bench, j job) (outcome, error) {
	j.tuned = true
	return standardStorm(b, j)
}

func (j job) stormConfig() map[string]any {
	if !j.tuned {
		return nil
	}
	return map[string]any{"topology.producer.batch.size": cmp.Or(j.stormBatch, 100), "topology.bolt.wait.progressive.level2.count": 0}
}

// runCold runs one job in a JVM with the heap of a Storm worker.
func (b *bench) runCold(j job) (outcome, error) {
	start := time.Now()
	vm, err := b.startJVM("storm-cold.log", "-Xmx768m")
	if err != nil {
		return outcome{}, err
	}
	defer vm.stop()
	o, err := vm.run(j)
	o.took, o.usage = time.UnixMilli(o.Ended).Sub(start), usageOf(vm.cmd.Process.Pid)
	return o, err
}

// startWarm returns a JVM that has compiled the paths of both settings, and of
// every kind of component. Our adapter makes for more calls in the time.
func (b *bench) startWarm() (*jvm, error) {
	vm, err := b.startJVM("storm.log", "-Xms2g", "-Xmx2g", "-XX:+UseParallelGC")
	if err != nil {
		return nil, err
	}
	for _, j := range []job{{workload: inProcess, tuned: true}, {workload: pythonOnly, tuned: true}, {workload: headline}, {workload: headline, tuned: true}} {
		j.adapter, j.limit = shipped, 4*b.span
		j, err := b.resolve(j)
		if err == nil {
			_, err = vm.run(j)
		}
		if err != nil {
			vm.stop()
			return nil, fmt.Errorf("warming Storm up: %w", err)
		}
	}
	return vm, nil
}

// A jvm runs driver/Driver.java.
type jvm struct {
	cmd      *exec.Cmd
	jobs     *json.Encoder
	outcomes *json.Decoder
	dir, log string
}

func (b *bench) startJVM(log string, flags ...string) (*jvm, error) {
	jars, err := testenv.InstallStormJars()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command("java", append(flags, "-cp", b.path("driver")+":"+jars+"/*",
		"-Dfile.encoding=UTF-8", "-Djava.io.tmpdir="+b.path("tmp"), "Driver")...)
	cmd.Dir = b.path("tmp")
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	stderr, logErr := os.Create(b.path(log))
	defer func() { _ = stderr.Close() }()
	if err := errors.Join(inErr, outErr, logErr); err != nil {
		return nil, err
	}
	cmd.Stderr = stderr
	return &jvm{cmd, json.NewEncoder(stdin), json.NewDecoder(stdout), b.dir, stderr.Name()}, cmd.Start()
}

func (vm *jvm) run(j job) (o outcome, err error) {
	hung := time.AfterFunc(j.deadline(), func() { _ = vm.cmd.Process.Kill() })
	defer hung.Stop()
	j.started(vm.cmd.Process.Pid)
	err = vm.jobs.Encode(map[string]any{
		"topology": j.description(), "config": j.stormConfig(), "dir": vm.dir + "/" + string(j.adapter),
		"seconds": j.limit.Seconds(), "window": cmp.Or(j.window, 2000),
		"table": j.table, "stdin": j.stdin, "stdout": j.stdout,
	})
	if err == nil {
		err = vm.outcomes.Decode(&o)
	}
	if err != nil {
		return o, withLog(fmt.Errorf("the JVM died or hung: %w", err), vm.log)
	}
	o.cutShort = j.limit > 0 || j.tuned
	return o, nil
}

// stop kills the JVM. Its children end as their stdin does.
func (vm *jvm) stop() {
	_ = vm.cmd.Process.Kill()
	_ = vm.cmd.Wait()
}

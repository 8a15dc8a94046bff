<?php
// Components with no adapter. The first argument picks one.

function receive()
{
    for ($text = ''; ($line = fgets(STDIN)) !== "end\n"; $text .= $line) {
        if ($line === false) exit(0);
    }
    return json_decode($text);
}

// It spreads a frame over several lines, as the protocol allows.
function send(array $frame)
{
    echo json_encode($frame, JSON_PRETTY_PRINT), "\nend\n";
}

$early = []; // what came while an emit waited for its task ids

function emit(array $fields): array
{
    global $early;
    send(['command' => 'emit'] + $fields);
    while (!is_array($frame = receive())) $early[] = $frame;
    sort($frame);
    return $frame;
}

function bolt(callable $process): callable
{
    return function ($input) use ($process) {
        if ($input->stream === '__heartbeat') return send(['command' => 'sync']);
        $process($input->tuple, ['anchors' => [$input->id]]);
        send(['command' => 'ack', 'id' => $input->id]);
    };
}

$waiting = [[0, 'a'], ['one', 'bad'], [2, 'c']];
$open = 3;

$components = [
    'Split' => bolt(function ($values, $link) {
        foreach (array_filter(explode(' ', $values[0])) as $word) emit($link + ['tuple' => [$word]]);
    }),
    'Repeat' => bolt(fn($values, $link) => emit($link + ['tuple' => $values])),
    'Ask' => bolt(fn($values, $link) => emit($link + ['stream' => 'other', 'tuple' => [emit($link + ['tuple' => $values])]])),
    'Replay' => function ($order) use (&$waiting, &$open) {
        if ($order->command === 'ack') {
            emit(['stream' => 'other', 'tuple' => [['acked', $order->id]]]);
            $open--;
        } elseif ($order->command === 'fail') {
            emit(['id' => $order->id, 'tuple' => ['again']]);
        } elseif ($open === 0) {
            exit(0);
        } elseif ($order->command === 'next' && $waiting) {
            [$id, $word] = array_shift($waiting);
            emit(['stream' => 'other', 'tuple' => [emit(['id' => $id, 'tuple' => [$word]])]]);
        }
        send(['command' => 'sync']);
    },
];

touch(receive()->pidDir . '/' . getmypid());
send(['pid' => getmypid()]);
while (true) $components[$argv[1]](array_shift($early) ?? receive());

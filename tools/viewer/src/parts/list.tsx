// A list of any length that draws only the rows in view. Rows have one height, so where each lies is arithmetic.
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useKeys } from "../keys";

const spareRows = 8;

interface Props<T> {
  label: string;
  items: T[];
  rowHeight: number;
  selected: number;
  onSelect: (index: number) => void;
  onOpen?: (item: T) => void;
  children: (item: T) => ComponentChildren;
}

export function List<T>({ label, items, rowHeight, selected, onSelect, onOpen, children }: Props<T>) {
  const id = useId();
  const box = useRef<HTMLDivElement>(null);
  const [topRow, setTopRow] = useState(0);
  const rowsInView = Math.ceil(Math.max(screen.height, innerHeight) / rowHeight);

  const follow = () => setTopRow(Math.floor((box.current?.scrollTop ?? 0) / rowHeight));
  useLayoutEffect(() => box.current?.focus({ preventScroll: true }), []);
  useLayoutEffect(() => {
    if (!box.current) return;
    const { scrollTop, clientHeight } = box.current;
    const top = Math.max(selected, 0) * rowHeight;
    const nearest = Math.min(top, Math.max(scrollTop, top + rowHeight - clientHeight));
    const isFar = Math.abs(nearest - scrollTop) > 2 * rowHeight;
    box.current.scrollTop = isFar ? top - clientHeight / 3 : nearest;
    follow();
  }, [selected, items]);

  const select = (index: number) =>
    items.length > 0 && onSelect(Math.max(0, Math.min(index, items.length - 1)));
  const open = (index: number) => items[index] && onOpen?.(items[index]);
  useKeys({ j: () => select(selected + 1), k: () => select(selected - 1) });
  const onKeyDown = (event: KeyboardEvent) => {
    const page = Math.floor((box.current?.clientHeight ?? 0) / rowHeight);
    const moves = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      End: Infinity,
      Home: -Infinity,
    };
    if (event.key === "Enter") open(selected);
    if (!(event.key in moves)) return;
    event.preventDefault();
    select(selected + moves[event.key as keyof typeof moves]);
  };

  const first = Math.max(0, topRow - spareRows);
  const row = (item: T, index: number) => (
    <div
      key={index}
      id={`${id}-${index}`}
      role="option"
      aria-selected={index === selected}
      aria-posinset={index + 1}
      aria-setsize={items.length}
      style={{ top: `${index * rowHeight}px`, height: `${rowHeight}px` }}
      onClick={() => {
        select(index);
        open(index);
      }}
    >
      {children(item)}
    </div>
  );
  return (
    <div
      ref={box}
      class="list"
      role="listbox"
      aria-label={label}
      aria-activedescendant={`${id}-${selected}`}
      tabIndex={0}
      onScroll={follow}
      onKeyDown={onKeyDown}
    >
      <div style={{ height: `${items.length * rowHeight}px` }}>
        {items.slice(first, topRow + rowsInView + spareRows).map((item, offset) => row(item, first + offset))}
      </div>
      {items.length === 0 && <p class="empty">Nothing to show.</p>}
    </div>
  );
}

const PAGE_SIZE = 100;
const MOST_PAGES = 10;

/** The items of a list, up to a thousand. */
export async function allPages<T>(read: (paging: { page: number; per_page: number }) => Promise<T[]>): Promise<T[]> {
  const items: T[] = [];
  for (let page = 1; page <= MOST_PAGES && items.length === (page - 1) * PAGE_SIZE; page++) {
    items.push(...(await read({ page, per_page: PAGE_SIZE })));
  }
  return items;
}
